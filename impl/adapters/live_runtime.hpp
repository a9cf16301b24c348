#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "impl/adapters/gate.hpp"
#include "impl/http/event_loop.hpp"
#include "impl/ports/runtime.hpp"

namespace lastseat::impl::live {

// Runs a background task, and logs what it throws: one booking's bug must not take down a server
// that is selling to everyone else.
Task<bool> succeeds(Label name, Task<void> task);

class LiveRuntime final : public Runtime {
 public:
  explicit LiveRuntime(EventLoop& loop);

  Instant now(Site /*site*/) override { return wall_clock(); }
  Task<void> sleep(Duration duration) override { return sleep_for(duration); }
  std::string token() override;
  void spawn(Label name, Task<void> task) override;
  void every(Label name, Duration period, std::function<Task<void>()> round) override;
  Task<MutexGuard> lock(LocalKey key) override;
  std::optional<std::int64_t> recall(LocalKey key) override;
  void remember(LocalKey key, std::optional<std::int64_t> value) override;
  void count(Label name) override { ++counts_[name.text]; }

  const std::map<std::string_view, std::uint64_t>& counts() const { return counts_; }

 private:
  using Key = std::pair<std::uint64_t, std::int64_t>;

  static Key key_of(LocalKey key) { return {key.kind.hash, key.id}; }
  void unlock(LocalKey key) noexcept override;

  EventLoop& loop_;
  std::string token_prefix_;
  std::uint64_t tokens_ = 0;
  std::map<Key, Gate> mutexes_;  // Only those that are held.
  std::map<Key, std::int64_t> memory_;
  std::map<std::string_view, std::uint64_t> counts_;
};

}  // namespace lastseat::impl::live
