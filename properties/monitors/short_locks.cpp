#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class ShortLocks final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::statement, Kind::abandoned, Kind::provider_called};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {}; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::provider_called) {
      hearing.exercised();
      const auto lock = locking_.find(event.task);
      if (lock == locking_.end()) return;
      hearing.fail(
          fmt::format("the provider was called ({}) while a row lock was held", event.text),
          {lock->second});
    } else if (event.kind == Kind::statement && event.locking) {
      locking_.try_emplace(event.task, hearing.facts.event_index());
    } else if (!locking_.empty()) {
      locking_.erase(event.task);
    }
  }

  void reset() override { locking_.clear(); }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [task, lock_event] : locking_) sum += hash_of(task);
    return sum;
  }

 private:
  // The statement at which each task took its first lock.
  boost::unordered_flat_map<std::uint64_t, std::size_t> locking_;
};

}  // namespace

Property short_locks() {
  return property_of<ShortLocks>(
      {.name = "short-locks",
       .meaning = "No task calls the payment provider while its transaction holds a row lock."});
}

}  // namespace lastseat::properties::monitors
