#pragma once

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class FairQueue final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.room_size == 0 ? Kinds{} : Kinds{Kind::asked, Kind::answered, Kind::left};
  }

  void observe(const Event& event, Hearing& hearing) override {
    if (hearing.facts.cancellation() != Progress::unasked) return;
    if (event.kind == Kind::left) {
      visitors_.erase(event.buyer);
    } else if (event.route == Route::queue) {
      event.kind == Kind::asked ? on_asked(event, hearing.facts) : on_answered(event, hearing);
    } else if (event.kind == Kind::asked &&
               (event.route == Route::pay || event.route == Route::release)) {
      // Checking out ends the buyer's admission, at a moment that clients cannot observe.
      visitors_[event.buyer].leaving = true;
      depart(event.buyer);
    } else if (event.route == Route::hold && event.status == 403) {
      on_turned_away(event, hearing);
    }
  }

  void reset() override {
    visitors_.clear();
    inside_.clear();
    leases_.clear();
    latest_admitted_ = {};
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    std::uint64_t sum = 0;
    for (const auto& [buyer, visitor] : visitors_) {
      const bool waiting = visitor.placed_event != no_event && facts.now() < visitor.lease_ends;
      sum +=
          hash_of(1, buyer, visitor.leaving, visitor.in_doubt, visitor.was_admitted,
                  visitor.first_asked_event != no_event, waiting ? visitor.lease_ends.count() : 0,
                  waiting && overtaken(visitor), waiting && visitor.overtaken_when_asked,
                  visitor.open_requests, visitor.open_requests > 0 ? visitor.asked_at.count() : 0);
      for (const auto& [other, rival] : visitors_) {
        if (waiting && visitor.placed_event < rival.first_asked_event)
          sum += hash_of(2, buyer, other);
      }
    }
    for (const auto& [lease_ends, buyer] : leases_) {
      if (facts.now() < lease_ends) sum += hash_of(3, buyer, lease_ends.count());
    }
    return sum;
  }

 private:
  // Unlike in other monitors, these event indexes affect the verdict: they give the order.
  struct Visitor {
    std::size_t first_asked_event = no_event;
    std::size_t placed_event = no_event;  // Since when they have been waiting without a lapse.
    std::size_t moved_event = no_event;   // Only evidence: when they were last sent further back.
    std::int64_t place = 0;
    Time asked_at{};
    Time lease_ends{};
    std::uint32_t open_requests = 0;
    bool overtaken_when_asked = false;
    bool in_doubt = false;
    bool was_admitted = false;
    bool leaving = false;
  };

  struct Admission {
    std::uint32_t buyer = 0;
    std::size_t first_asked_event = 0;
    std::size_t event = no_event;
    Time lease_ends{};
  };

  bool overtaken(const Visitor& visitor) const {
    return visitor.placed_event < latest_admitted_.first_asked_event;
  }

  // A request with an unseen answer may have admitted the visitor, whose lease may then end sooner.
  static void allow_for_unseen_admission(Visitor& visitor, const Facts& facts) {
    visitor.lease_ends = std::min(visitor.lease_ends, visitor.asked_at + facts.terms().room_lease);
  }

  void on_asked(const Event& event, const Facts& facts) {
    Visitor& visitor = visitors_[event.buyer];
    visitor.first_asked_event = std::min(visitor.first_asked_event, facts.event_index());
    // With concurrent requests, an answer may reflect any moment since the earliest was sent.
    if (visitor.open_requests++ > 0) return;
    visitor.asked_at = event.time;
    visitor.overtaken_when_asked = overtaken(visitor);
  }

  void on_answered(const Event& event, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const auto found = visitors_.find(event.buyer);
    if (found == visitors_.end() || found->second.open_requests == 0) return;
    Visitor& visitor = found->second;
    --visitor.open_requests;
    visitor.in_doubt |= model::in_doubt(event);
    if (model::in_doubt(event)) allow_for_unseen_admission(visitor, facts);
    if (event.standing == Standing::admitted) return admit(event, visitor, hearing);
    // A visitor who was admitted before may legally be at the back of the queue again.
    if (event.standing != Standing::waiting || visitor.was_admitted) return;
    // A room that is never full does not test its cap.
    if (inside_.size() >= facts.terms().room_size) hearing.exercised();
    if (visitor.placed_event == no_event || event.time >= visitor.lease_ends) {
      visitor.placed_event = facts.event_index();
      visitor.overtaken_when_asked = false;
    } else if (visitor.overtaken_when_asked) {
      return hearing.fail(
          fmt::format("{} was admitted while {}, who had a place first, was kept waiting",
                      hearing.names.buyer(latest_admitted_.buyer),
                      hearing.names.buyer(event.buyer)),
          {visitor.placed_event, visitor.moved_event, latest_admitted_.first_asked_event,
           latest_admitted_.event});
    } else if (event.place > visitor.place) {
      visitor.moved_event = facts.event_index();
    }
    visitor.place = event.place;
    visitor.lease_ends = event.deadline;
    if (visitor.in_doubt || visitor.open_requests > 0) allow_for_unseen_admission(visitor, facts);
  }

  void admit(const Event& event, Visitor& visitor, Hearing& hearing) {
    const Admission admission{event.buyer, visitor.first_asked_event, hearing.facts.event_index(),
                              event.deadline};
    if (admission.first_asked_event >= latest_admitted_.first_asked_event)
      latest_admitted_ = admission;
    visitor.was_admitted = true;
    visitor.placed_event = no_event;
    if (visitor.leaving) return;

    depart(event.buyer);
    inside_.emplace(event.buyer, admission);
    leases_.emplace(event.deadline, event.buyer);
    while (!leases_.empty() && leases_.begin()->first <= event.time)
      depart(leases_.begin()->second);
    if (inside_.size() <= hearing.facts.terms().room_size) return;
    std::vector<std::size_t> evidence;
    for (const auto& [buyer, each] : inside_) evidence.push_back(each.event);
    hearing.fail(fmt::format("{} were admitted at once, where the room holds {}",
                             count_text(static_cast<std::int64_t>(inside_.size()), "buyer"),
                             hearing.facts.terms().room_size),
                 std::move(evidence));
  }

  void on_turned_away(const Event& event, Hearing& hearing) const {
    const auto admission = inside_.find(event.buyer);
    if (admission == inside_.end() || event.time >= admission->second.lease_ends ||
        hearing.facts.request().asked_event < admission->second.event) {
      return;
    }
    hearing.fail(fmt::format("{} was turned away while admitted", hearing.names.buyer(event.buyer)),
                 {admission->second.event});
  }

  void depart(std::uint32_t buyer) {
    const auto admission = inside_.find(buyer);
    if (admission == inside_.end()) return;
    leases_.erase({admission->second.lease_ends, buyer});
    inside_.erase(admission);
  }

  boost::unordered_flat_map<std::uint32_t, Visitor> visitors_;
  // Those who are admitted for certain, by buyer and by the end of their lease.
  boost::unordered_flat_map<std::uint32_t, Admission> inside_;
  std::set<std::pair<Time, std::uint32_t>> leases_;
  Admission latest_admitted_;  // Of all those ever admitted, the last to have come.
};

}  // namespace lastseat::properties::monitors
