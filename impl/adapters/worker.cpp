#include "impl/adapters/worker.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace lastseat::impl::live {

namespace asio = boost::asio;

class Worker::Queue {
 public:
  using Completion = asio::any_completion_handler<void(std::exception_ptr)>;

  struct Job {
    std::function<void()> work;
    Completion completion;
    std::exception_ptr thrown;
  };

  explicit Queue(EventLoop& loop)
      : loop_(loop),
        stop_with_loop_(loop.ending(), [this] { stop(); }),
        thread_([this] { work(); }) {}
  ~Queue() { stop(); }

  // Waking the thread costs a system call, so one serves every job from this turn of the loop.
  void add(Job job) {
    if (!thread_.joinable()) return;
    if (gathered_.empty()) asio::post(loop_, [this] { hand_over(); });
    gathered_.push_back(std::move(job));
  }

 private:
  void hand_over() {
    {
      const std::lock_guard lock(mutex_);
      for (Job& job : gathered_) waiting_.push_back(std::move(job));
    }
    gathered_.clear();
    wake_.notify_one();
  }

  void stop() {
    if (!thread_.joinable()) return;
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
    gathered_.clear();
    waiting_.clear();
    done_.clear();
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      wake_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
      if (stopping_) return;
      Job job = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      try {
        job.work();
      } catch (...) {
        job.thrown = std::current_exception();
      }
      lock.lock();
      // One wake-up of the loop serves every job that ends before it gets there.
      if (done_.empty()) asio::post(loop_, [this] { complete(); });
      done_.push_back(std::move(job));
    }
  }

  void complete() {
    std::deque<Job> done;
    {
      const std::lock_guard lock(mutex_);
      done.swap(done_);
    }
    for (Job& job : done) {
      if (job.completion) std::move(job.completion)(job.thrown);
    }
  }

  EventLoop& loop_;
  std::vector<Job> gathered_;  // Only the loop's thread touches these.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> waiting_;
  std::deque<Job> done_;
  bool stopping_ = false;
  std::stop_callback<std::function<void()>> stop_with_loop_;
  std::thread thread_;
};

Worker::Worker(EventLoop& loop) : queue_(std::make_unique<Queue>(loop)) {}

Worker::~Worker() = default;

Task<void> Worker::run(std::function<void()> job) {
  return asio::async_initiate<decltype(asio::use_awaitable), void(std::exception_ptr)>(
      [this](Queue::Completion completion, std::function<void()> work) {
        queue_->add({std::move(work), std::move(completion)});
      },
      asio::use_awaitable, std::move(job));
}

void Worker::start(std::function<void()> job) { queue_->add({std::move(job)}); }

}  // namespace lastseat::impl::live
