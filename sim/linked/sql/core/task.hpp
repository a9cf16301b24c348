#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace lastseat::sim::sql {

// An error ends its whole statement, so it is not rethrown at each level, which would be slow. It
// is left here, the coroutines stay suspended, and whoever resumed them destroys them.
inline thread_local std::exception_ptr halting_error;

struct Done {};

// A piece of a statement that may stop at a lock. It starts when awaited. One that uses co_yield
// is awaited once for each value.
template <typename T>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  // Control returns to the awaiter's own call of resume(), unless a wait has cut that short. So
  // the stack never grows with the number of rows, even without tail calls.
  struct HandBack : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle self) const noexcept {
      promise_type& promise = self.promise();
      if (promise.halted) return std::noop_coroutine();
      promise.ready = true;
      return std::exchange(promise.awaiter, std::noop_coroutine());
    }
  };

  struct promise_type {
    T value{};
    bool ready = false;
    bool halted = false;
    std::coroutine_handle<> awaiter = std::noop_coroutine();

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    HandBack final_suspend() noexcept { return {}; }
    HandBack yield_value(T next) {
      value = std::move(next);
      return {};
    }
    void return_value(T last) { value = std::move(last); }
    void unhandled_exception() {
      halting_error = std::current_exception();
      halted = true;
    }
  };

  struct Awaiter {
    Task* task;
    bool await_ready() const { return task->advance(); }
    void await_suspend(std::coroutine_handle<> awaiter) const {
      task->handle_.promise().awaiter = awaiter;
    }
    T await_resume() const { return task->take(); }
  };

  // Already finished: the common case of no wait needs no coroutine.
  Task() = default;
  explicit Task(T value) : value_(std::move(value)) {}
  Task(Task&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)), value_(std::move(other.value_)) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(value_, other.value_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  Awaiter operator co_await() { return {this}; }

  // Runs until there is a value, a wait or an error, and says whether there is a value.
  bool advance() {
    if (!handle_) return true;
    handle_.promise().ready = false;
    handle_.resume();
    return ready();
  }
  bool ready() const { return !handle_ || handle_.promise().ready; }

  // For work that cannot wait.
  T now() {
    if (advance()) return take();
    if (!halting_error) std::terminate();
    std::rethrow_exception(std::exchange(halting_error, nullptr));
  }

 private:
  explicit Task(Handle handle) : handle_(handle) {}
  T take() { return std::move(handle_ ? handle_.promise().value : value_); }

  Handle handle_;
  T value_{};
};

// Yields true for each row, and then returns false.
using Stream = Task<bool>;

}  // namespace lastseat::sim::sql
