#pragma once

#include "base/error.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// docs/formats.md gives the messages. Other releases are at the far end, in both directions.
inline constexpr Format kWorkerProtocol{"bench-worker", 2};

// The worker's end of the socket. Standard output will not do, since libraries print to it.
inline constexpr int kWorkerDescriptor = 3;

// The driver's side of one conversation, in whichever version the worker answers. A reply that
// cannot be true throws.
class Conversation {
 public:
  // Sends a line, and returns the line that answers it.
  using Exchange = std::function<std::string(const std::string& message)>;

  // The worker said why it cannot go on.
  class Refusal : public Error {
   public:
    using Error::Error;
  };

  // What a worker says of itself when its case is ready.
  struct Greeting {
    Capabilities capabilities{};
    ReferenceBuild build{};
    // Its own, and how many threads it works with; 0 if it does not say.
    int process = 0;
    int threads = 0;
    // All its members that are text, among them those that only its runtime understands.
    Strings extras{};
  };

  // Returns when the case is ready.
  Conversation(Exchange exchange, const WorkerSpec& spec);

  const Greeting& greeting() const { return greeting_; }

  // Whether the worker slept in any turn so far, or did not say.
  bool may_have_slept() const { return may_have_slept_; }

  // As Worker's. `read` makes the case of a reply of version 2 that is not a bench's.
  std::vector<int64_t> take_turn(const Turn& turn);
  void run_until(size_t layer) const;
  Case finish(const std::function<Case(const Json& reply)>& read = {});

 private:
  Json ask(const Json& message) const;
  void read_greeting(const Json& reply);
  std::vector<int64_t> read_stamps(const Json& reply);

  Exchange exchange_;
  int version_ = 1;
  Greeting greeting_;
  // Version 1 sends the rows first, and times with each turn.
  Case received_;
  size_t profiled_ = 0;
  bool may_have_slept_ = false;
  // As the turns told them.
  std::vector<int64_t> unprofiled_;
};

}  // namespace bench
