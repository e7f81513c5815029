#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "harness/cases/lenient_json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    bench::parse_lenient_json(std::string(text), "input");
  } catch (const bench::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
