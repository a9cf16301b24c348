#pragma once

#include <map>
#include <utility>

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class ShortLocks final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return watched; }
  Kinds ordered(const Terms& /*terms*/) const override { return {}; }
  // The database may lock or let go for a task that has stopped waiting for it.
  std::optional<model::Use> use_of(const Event& event) const override {
    if (!watched.contains(event.kind)) return {};
    return model::Use{event.task, event.kind != Kind::provider_called};
  }

  void observe(const Event& event, Hearing& hearing) override {
    shows_sql_ = shows_sql_ || event.kind == Kind::statement;
    if (event.kind == Kind::provider_called) {
      if (shows_sql_) hearing.exercised();
      const auto lock = locking_.lower_bound({event.task, 0});
      if (lock == locking_.end() || lock->first.first != event.task) return;
      hearing.fail(
          fmt::format("the provider was called ({}) while a row lock was held", event.text),
          {lock->second});
    } else if (event.kind == Kind::statement && event.locking) {
      locking_.try_emplace({event.task, event.key}, hearing.facts.event_index());
    } else {
      locking_.erase({event.task, event.key});
    }
  }

  void reset() override {
    locking_.clear();
    shows_sql_ = false;
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [holder, lock_event] : locking_) sum += hash_of(holder.first, holder.second);
    return sum;
  }

 private:
  static constexpr Kinds watched = {Kind::statement, Kind::abandoned, Kind::provider_called};

  // The statement that took the first lock, by task and connection: a task may use several.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> locking_;
  // A service may keep its data where no statement is seen. Only coverage depends on this.
  bool shows_sql_ = false;
};

}  // namespace lastseat::properties::monitors
