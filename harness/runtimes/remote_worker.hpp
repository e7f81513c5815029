#pragma once

#include <sys/types.h>

#include "harness/runtimes/protocol.hpp"
#include "harness/system/activity.hpp"
#include "harness/system/channel.hpp"

namespace bench {

// A process that is about to speak the protocol. It lives as long as this does.
struct Connection {
  Channel channel;
  // The process group that a pause stops.
  pid_t group = 0;
  // "exited with code 3.", with the last that it printed. For after its socket has closed.
  std::function<std::string()> ending{};
  std::shared_ptr<void> owner{};
  // Of the user's command: the process that all of it runs below.
  pid_t supervisor = 0;
  std::function<void()> after_reply = [] {};
};

// The driver's side of a worker in another process. Every method may throw WorkerFailure.
class RemoteWorker : public Worker {
 public:
  // Returns when the case is ready.
  RemoteWorker(WorkerSpec spec, double timeout, Connection connection);

  Capabilities capabilities() const override { return greeting().capabilities; }
  ReferenceBuild build() const override { return greeting().build; }
  Usage usage() const override;
  void bind_threads(int first_cpu, bool needs_all_cores) override;
  std::vector<int64_t> take_turn(const Turn& turn) override;
  void run_until(size_t layer) override;
  void pause() override;
  int process() const override {
    return greeting().process > 0 ? greeting().process : connection_.group;
  }
  Result finish() override { return {{finish_with({})}}; }

  const Conversation::Greeting& greeting() const { return conversation_->greeting(); }

 protected:
  const WorkerSpec& spec() const { return spec_; }
  pid_t supervisor() const { return connection_.supervisor; }
  Case finish_with(const std::function<Case(const Json& reply)>& read);

 private:
  // Whatever goes wrong in `work` is this worker's failure.
  void guarded(const char* what, const std::function<void()>& work) const;
  std::string exchange(const std::string& message);

  WorkerSpec spec_;
  double timeout_;
  Connection connection_;
  std::unique_ptr<Conversation> conversation_;
  ProcessActivity before_turns_;
  bool was_paused_ = false;
  bool by_own_time_ = false;
  int64_t turns_ns_ = 0;
  int64_t timed_ns_ = 0;
  int64_t iterations_ = 0;
};

// With `removed`, a worker gets a $TMPDIR of its own, which goes even if the worker or bench is
// killed.
enum class Scratch : uint8_t { none, removed };

// Starts `PROGRAM worker`.
Connection start_bench(const WorkerSpec& spec, Scratch scratch = Scratch::none);

}  // namespace bench
