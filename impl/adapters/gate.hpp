#pragma once

#include <cstddef>
#include <list>

#include "impl/ports/task.hpp"
#include "impl/ports/time.hpp"

namespace lastseat::impl::live {

// A semaphore for tasks, first come first served.
class Gate {
 public:
  static constexpr Duration forever = std::chrono::years(100);

  explicit Gate(std::size_t places) : free_(places) {}

  // False if no place comes free within `patience`.
  Task<bool> enter(Duration patience);
  void leave() noexcept;

  std::size_t waiting() const { return waiters_.size(); }

 private:
  struct Waiter;

  std::size_t free_;
  std::list<Waiter*> waiters_;
};

}  // namespace lastseat::impl::live
