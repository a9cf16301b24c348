#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "impl/ports/sql.hpp"
#include "impl/ports/task.hpp"
#include "impl/ports/time.hpp"

namespace lastseat::impl {

// A constant name, hashed at compile time.
struct Label {
  consteval Label(const char* literal, const char* file = __builtin_FILE(),
                  std::uint32_t line = __builtin_LINE())
      : text(literal), hash(text_hash(literal)), site{file, line} {}

  std::string_view text;
  std::uint64_t hash;
  Site site;
};

// Names a mutex or a cell of memory within one instance: a kind of thing, and which one.
struct LocalKey {
  Label kind;
  std::int64_t id = 0;
};

class Runtime;

class MutexGuard {
 public:
  MutexGuard(Runtime& runtime, LocalKey key) : runtime_(&runtime), key_(key) {}
  MutexGuard(MutexGuard&& other) noexcept
      : runtime_(std::exchange(other.runtime_, nullptr)), key_(other.key_) {}
  ~MutexGuard() { unlock(); }

  void unlock() noexcept;

 private:
  Runtime* runtime_;
  LocalKey key_;
};

// One instance's clock, tasks and memory. A crash loses all of it. An instance runs one task at a
// time and switches only at a co_await.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // This instance's own clock, which may be wrong.
  virtual Instant now(Site site = Site::here()) = 0;
  virtual Task<void> sleep(Duration duration) = 0;

  // Text that no other call gives, on any instance.
  virtual std::string token() = 0;

  // Runs a task in the background. Unavailable and SqlError end it without being reported.
  virtual void spawn(Label name, Task<void> task) = 0;
  // Runs a round of a job about once a period, never two at once on this instance. Unavailable and
  // SqlError end only that round. Rounds share nothing but what they put in a port.
  virtual void every(Label name, Duration period, std::function<Task<void>()> round) = 0;

  // Waiters are served in order of arrival.
  virtual Task<MutexGuard> lock(LocalKey key) = 0;

  virtual std::optional<std::int64_t> recall(LocalKey key) = 0;
  // Forgets the cell when given nothing.
  virtual void remember(LocalKey key, std::optional<std::int64_t> value) = 0;

  virtual void count(Label name) = 0;

 private:
  friend class MutexGuard;
  virtual void unlock(LocalKey key) noexcept = 0;
};

inline void MutexGuard::unlock() noexcept {
  if (runtime_ != nullptr) std::exchange(runtime_, nullptr)->unlock(key_);
}

}  // namespace lastseat::impl
