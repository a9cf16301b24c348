#pragma once

#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoDeadlock final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::statement, Kind::lock_wait};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {}; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::lock_wait) {
      waits_.insert_or_assign(event.task, hearing.facts.event_index());
      // A deadlock needs a waiter that already holds a lock, and more than one seat to lock.
      if (locking_.contains(event.task) && hearing.facts.terms().seats > 1) hearing.exercised();
      return;
    }
    event.locking ? void(locking_.insert(event.task)) : void(locking_.erase(event.task));
    if (event.outcome == "40P01") {
      std::vector<std::size_t> evidence;
      for (const auto& [task, wait_event] : waits_) evidence.push_back(wait_event);
      hearing.fail("transactions waited for each other's locks, until the database aborted one",
                   std::move(evidence));
    } else if (!waits_.empty()) {
      waits_.erase(event.task);
    }
  }

  void reset() override {
    waits_.clear();
    locking_.clear();
  }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  boost::unordered_flat_map<std::uint64_t, std::size_t> waits_;  // Only evidence.
  boost::unordered_flat_set<std::uint64_t> locking_;             // Only for coverage.
};

}  // namespace lastseat::properties::monitors
