#include "harness/system/second_thread.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <future>
#include <mutex>
#include <thread>

namespace bench {
namespace {

// It never ends, since the kernel kills a worker when the thread that started it does.
struct SecondThread {
  SecondThread() {
    // Signals stay with the main thread, which knows when to put them off.
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this] {
      while (true) {
        std::unique_lock lock(mutex);
        has_work.wait(lock, [this] { return work.valid(); });
        std::packaged_task<void()> task = std::move(work);
        lock.unlock();
        task();
      }
    }).detach();
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  std::future<void> start(const std::function<void()>& function) {
    const std::lock_guard lock(mutex);
    work = std::packaged_task<void()>(function);
    has_work.notify_one();
    return work.get_future();
  }

  std::mutex mutex;
  std::condition_variable has_work;
  std::packaged_task<void()> work;
};

}  // namespace

void run_together(const std::function<void()>& first, const std::function<void()>& second) {
  static auto* const kThread = new SecondThread();
  std::future<void> other = kThread->start(second);
  try {
    first();
  } catch (...) {
    other.wait();
    throw;
  }
  other.get();
}

}  // namespace bench
