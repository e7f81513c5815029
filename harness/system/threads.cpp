#include "harness/system/threads.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace bench {
namespace {

// Its threads never end, since the kernel kills a worker when the thread that started it does.
class ThreadPool {
 public:
  // No work waits for other work to end.
  std::future<void> start(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    std::future<void> done = tasks_.emplace_back(std::move(work)).get_future();
    if (tasks_.size() > idle_) add_thread();
    has_task_.notify_one();
    return done;
  }

 private:
  void add_thread() {
    // Signals stay with the main thread, which knows when to put them off.
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(&ThreadPool::serve, this).detach();
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ++idle_;
  }

  void serve() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      has_task_.wait(lock, [this] { return !tasks_.empty(); });
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_task_;
  std::deque<std::packaged_task<void()>> tasks_;
  size_t idle_ = 0;
};

}  // namespace

void run_together(size_t count, const std::function<void(size_t at)>& work) {
  static auto* const kPool = new ThreadPool();
  std::packaged_task<void(size_t)> own(work);
  std::vector<std::future<void>> all;
  all.push_back(own.get_future());
  for (size_t at = 1; at < count; ++at) all.push_back(kPool->start([&work, at] { work(at); }));
  own(0);
  for (const std::future<void>& each : all) each.wait();
  for (std::future<void>& each : all) each.get();
}

}  // namespace bench
