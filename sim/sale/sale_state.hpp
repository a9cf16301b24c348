#pragma once

#include <algorithm>
#include <cstdint>
#include <set>

#include "impl/ports/time.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

// How far a sale has got. The target keeps the times, which count from the opening, and the
// Director moves the phase on by them.
class SaleState {
 public:
  using Duration = impl::Duration;

  enum class Phase {
    selling,   // Faults fire.
    settling,  // Only latencies vary.
    closing,   // Every choice is 0.
  };

  // Adds an event, which has its time, to the history.
  void report(traces::Event& event, traces::EventSink& sink) {
    using traces::Kind;
    credit_to_its_sale(event);
    if (event.kind == Kind::fault) troubled_until = std::max(troubled_until, event.deadline);
    if (event.kind == Kind::charged || event.kind == Kind::authorized ||
        event.actor.role == traces::Role::organiser)
      last_work = std::max(last_work, event.time);
    ended = !sink.observe(event) || event.kind == Kind::drained || event.kind == Kind::stuck;
  }

  Phase phase = Phase::selling;
  bool ended = false;         // The run is over, so tasks that are left must have no effect.
  Duration troubled_until{};  // When the last fault so far is over.
  Duration last_hold{};       // When a hold was last worked on.
  Duration last_work{};       // When a charge or the organiser last gave the service work.
  Duration last_lease{};      // When the last place in the waiting room's line lapses.

 private:
  // Ticket and payment events name only a booking, so their sale is looked up from its hold.
  void credit_to_its_sale(traces::Event& event) {
    if (event.booking == 0 || !traces::concerns_one_sale(event.kind)) return;
    if (event.second_event) {
      second_event_bookings_.insert(event.booking);
    } else if (event.actor.role == traces::Role::instance ||
               event.actor.role == traces::Role::provider) {
      event.second_event = second_event_bookings_.contains(event.booking);
    }
  }

  std::set<std::int64_t> second_event_bookings_;
};

}  // namespace lastseat::sim
