#include "impl/adapters/live_runtime.hpp"

#include <exception>

#include "impl/service/best_effort.hpp"
#include "impl/wire/secrets.hpp"

namespace lastseat::impl::live {

Task<bool> succeeds(Label name, Task<void> task) {
  try {
    // The adapter has logged any failure of a port.
    co_return co_await best_effort(std::move(task));
  } catch (const std::exception& bug) {
    log_line("error: " + std::string(name.text) + " failed: " + bug.what());
    co_return false;
  }
}

namespace {

Task<void> contain(Label name, Task<void> task) { co_await succeeds(name, std::move(task)); }

Task<void> repeat(Label name, Duration period, std::function<Task<void>()> round) {
  while (true) {
    co_await succeeds(name, round());
    co_await sleep_for(period);
  }
}

}  // namespace

LiveRuntime::LiveRuntime(EventLoop& loop) : loop_(loop), token_prefix_(random_hex(12) + "-") {}

std::string LiveRuntime::token() { return token_prefix_ + std::to_string(++tokens_); }

void LiveRuntime::spawn(Label name, Task<void> task) {
  loop_.spawn(contain(name, std::move(task)));
}

void LiveRuntime::every(Label name, Duration period, std::function<Task<void>()> round) {
  loop_.spawn(repeat(name, period, std::move(round)));
}

Task<MutexGuard> LiveRuntime::lock(LocalKey key) {
  Gate& mutex = mutexes_.try_emplace(key_of(key), 1).first->second;
  co_await mutex.enter(Gate::forever);
  co_return MutexGuard(*this, key);
}

void LiveRuntime::unlock(LocalKey key) noexcept {
  const auto held = mutexes_.find(key_of(key));
  if (held->second.waiting() == 0) {
    mutexes_.erase(held);
  } else {
    held->second.leave();
  }
}

std::optional<std::int64_t> LiveRuntime::recall(LocalKey key) {
  const auto cell = memory_.find(key_of(key));
  if (cell == memory_.end()) return std::nullopt;
  return cell->second;
}

void LiveRuntime::remember(LocalKey key, std::optional<std::int64_t> value) {
  if (value) {
    memory_[key_of(key)] = *value;
  } else {
    memory_.erase(key_of(key));
  }
}

}  // namespace lastseat::impl::live
