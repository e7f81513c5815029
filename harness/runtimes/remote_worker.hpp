#pragma once

#include <sys/types.h>

#include "harness/runtimes/protocol.hpp"
#include "harness/system/activity.hpp"
#include "harness/system/channel.hpp"

namespace bench {

// A process that is about to speak the protocol. It lives as long as this does.
struct Connection {
  Channel channel;
  // The process group that is stopped between turns.
  pid_t group = 0;
  // "exited with code 3.", with the last that it printed. For after its socket has closed.
  std::function<std::string()> ending{};
  std::shared_ptr<void> owner{};
};

// The driver's side of a worker in another process. Between turns that is stopped, since an idle
// thread pool spins. Every method may throw WorkerFailure.
class RemoteWorker : public Worker {
 public:
  // Returns when the case is ready.
  RemoteWorker(WorkerSpec spec, double timeout, Connection connection);

  Capabilities capabilities() const override { return greeting().capabilities; }
  ReferenceBuild build() const override { return greeting().build; }
  Habits habits() const override;
  void bind_threads(int first_cpu, bool has_helpers) override;
  std::vector<int64_t> take_turn(const Turn& turn) override;
  void run_until(size_t layer) override;
  int process() const override {
    return greeting().process > 0 ? greeting().process : connection_.group;
  }
  Result finish() override { return {{finish_with({})}}; }

  const Conversation::Greeting& greeting() const { return conversation_->greeting(); }

 protected:
  const WorkerSpec& spec() const { return spec_; }
  Case finish_with(const std::function<Case(const Json& reply)>& read);

 private:
  // Whatever goes wrong in `work` is this worker's failure.
  void guarded(const char* what, const std::function<void()>& work) const;
  std::string exchange(const std::string& message);

  WorkerSpec spec_;
  double timeout_;
  Connection connection_;
  std::unique_ptr<Conversation> conversation_;
  // One that keeps its own time has no pool, and is left to run.
  bool is_stopped_between_turns_ = true;
  ProcessActivity before_turns_;
  int64_t timed_ns_ = 0;
  int64_t iterations_ = 0;
};

// With `removed`, a worker gets a $TMPDIR of its own, which goes even if the worker or bench is
// killed.
enum class Scratch : uint8_t { none, removed };

// Starts `PROGRAM worker`.
Connection start_bench(const WorkerSpec& spec, Scratch scratch = Scratch::none);

}  // namespace bench
