#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>

#include "impl/ports/runtime.hpp"
#include "sim/linked/network.hpp"

namespace lastseat::sim {

// One instance's clock, background tasks, mutexes and memory.
class InstanceRuntime : public impl::Runtime {
 public:
  InstanceRuntime(Context& context, Caller& owner) : context_(context), owner_(owner) {}

  Instant now(impl::Site site) override;
  Task<void> sleep(Duration duration) override;
  std::string token() override;
  void spawn(impl::Label name, Task<void> task) override;
  void every(impl::Label name, Duration period, std::function<Task<void>()> round) override;
  Task<impl::MutexGuard> lock(impl::LocalKey key) override;
  std::optional<std::int64_t> recall(impl::LocalKey key) override;
  void remember(impl::LocalKey key, std::optional<std::int64_t> value) override;
  void count(impl::Label name) override;

  bool has_spawned(std::uint64_t task) const { return spawned_.contains(task); }
  void maybe_skew(Name place, std::uint32_t odds);
  // Loses the memory, mutexes and jobs. Until `revive`, dying tasks unlock nothing.
  void die();
  void revive() { dead_ = false; }
  std::uint64_t state_hash() const;

 private:
  void note(impl::Label situation, impl::Site site, std::string particulars = "");
  struct Job {
    Name name;
    std::string_view label;
    Duration period;
    Duration phase;
    std::function<Task<void>()> round;
    EventQueue::Handle next;
    bool running = false;
    bool failing = false;  // Its last round threw, with no fault to explain it.
  };
  struct Waiter {
    FiberId fiber;
    Name name;
  };

  void unlock(impl::LocalKey key) noexcept override;
  void schedule(const std::shared_ptr<Job>& job);
  Task<void> run_round(std::shared_ptr<Job> job);
  void note_round(Job& job, Duration started, const std::exception_ptr& failure);
  std::uint64_t touch(impl::LocalKey key, bool written) const;

  Context& context_;
  Caller& owner_;
  bool dead_ = false;
  Duration skew_{};
  std::vector<std::shared_ptr<Job>> jobs_;
  std::map<std::uint64_t, std::list<Waiter>> held_mutexes_;
  std::set<std::uint64_t> spawned_;
  boost::unordered_flat_map<std::uint64_t, std::int64_t> memory_;
};

}  // namespace lastseat::sim
