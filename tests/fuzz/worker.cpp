#include "base/parsing.hpp"
#include "baselines/model/samples.hpp"
#include "harness/runtimes/protocol.hpp"

// Each line is a worker's next reply.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::vector<std::string> replies =
      bench::split({reinterpret_cast<const char*>(data), size}, '\n');
  size_t next = 0;
  bench::Case result;
  try {
    bench::Conversation conversation(
        [&](const std::string& /*message*/) { return replies.at(next++); }, {});
    conversation.take_turn({});
    result = conversation.finish();
  } catch (const std::exception&) {
    return 0;  // The driver makes any of these the worker's failure.
  }
  bench::Samples().add(result);
  return 0;
}
