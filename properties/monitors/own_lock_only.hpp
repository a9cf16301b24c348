#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class OwnLockOnly final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return key_kinds | Kinds{Kind::fault}; }
  // Commands on one key are already dependent in Redis. A key loss clears all locks here, so it
  // conflicts with every command.
  Kinds ordered(const Terms& /*terms*/) const override { return {}; }
  std::optional<model::Use> use_of(const Event& event) const override {
    if (!key_kinds.contains(event.kind) && !is_loss(event)) return {};
    return model::Use{.written = is_loss(event)};
  }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::fault) {
      // A failover may bring an earlier owner's lock back.
      if (is_loss(event)) locks_.clear();
    } else if (event.kind == Kind::key_claimed) {
      const auto [lock, fresh] = locks_.try_emplace(event.key);
      lock->second = {event.task, hearing.facts.event_index(),
                      fresh ? no_event : lock->second.claimed_event, fresh ? 0 : lock->second.owner,
                      hearing.facts.is_asking_to_hold(event.task)};
    } else if (const auto lock = locks_.find(event.key); lock != locks_.end()) {
      if (event.kind == Kind::key_deleted) judge(event, lock->second, hearing);
      locks_.erase(lock);
    }
  }

  void reset() override { locks_.clear(); }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [key, lock] : locks_)
      sum += hash_of(key, lock.owner, lock.lapsed_owner, lock.for_a_hold);
    return sum;
  }

 private:
  struct Lock {
    std::uint64_t owner = 0;
    std::size_t claimed_event = no_event;
    std::size_t lapsed_claim_event = no_event;
    std::uint64_t lapsed_owner = 0;
    bool for_a_hold = false;
  };

  static constexpr Kinds key_kinds = {Kind::key_claimed, Kind::key_written, Kind::key_deleted};

  static bool is_loss(const Event& event) {
    return event.kind == Kind::fault && event.fault == traces::Fault::redis_loss;
  }

  static void judge(const Event& deletion, const Lock& lock, Hearing& hearing) {
    hearing.exercised();
    if (deletion.task == lock.owner) return;
    // The key may be the hold itself, which a sale or a release ends.
    if (lock.for_a_hold && deletion.task != lock.lapsed_owner &&
        !hearing.facts.is_asking_to_hold(deletion.task))
      return hearing.excused();
    hearing.fail("one request deleted a Redis lock that another had taken",
                 {lock.lapsed_claim_event, lock.claimed_event});
  }

  boost::unordered_flat_map<std::uint64_t, Lock> locks_;
};

}  // namespace lastseat::properties::monitors
