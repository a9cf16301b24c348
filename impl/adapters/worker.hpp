#pragma once

#include <functional>
#include <memory>

#include "impl/http/event_loop.hpp"

namespace lastseat::impl::live {

// A thread for calls that block, which runs them one at a time, in order. A job may refer to its
// caller's variables: the loop stops its workers before it destroys any task.
class Worker {
 public:
  explicit Worker(EventLoop& loop);
  ~Worker();

  // Ends, back on the loop, when the job has run. Rethrows what it throws.
  Task<void> run(std::function<void()> job);
  // The same, but nobody waits. The job must not throw.
  void start(std::function<void()> job);

 private:
  class Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace lastseat::impl::live
