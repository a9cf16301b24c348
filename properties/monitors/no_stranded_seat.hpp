#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoStrandedSeat final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    // A hold that was abandoned may then still be running.
    if (terms.no_deadlines && !terms.no_holds) return {};
    return {Kind::answered, Kind::drained};
  }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.kind == Kind::drained) {
      if (facts.past_last_call() && facts.cancellation() == Progress::unasked) take_stock(hearing);
    } else if (event.route == Route::hold) {
      if (event.seats.empty()) note(0, event, facts);
      for (const std::uint32_t seat : event.seats) note(seat, event, facts);
    }
  }

  void reset() override { attempts_.clear(); }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  // Only evidence. Counted stock is seat 0.
  struct Attempts {
    std::size_t suspect_event =
        no_event;  // The last one before the last call that was not refused.
    std::size_t last_event = no_event;
  };

  void note(std::uint32_t seat, const Event& event, const Facts& facts) {
    if (facts.past_last_call()) {
      attempts_[seat].last_event = facts.event_index();
    } else if (event.status == 201 || model::in_doubt(event)) {
      attempts_[seat].suspect_event = facts.event_index();
    }
  }

  void take_stock(Hearing& hearing) const {
    const Terms& terms = hearing.facts.terms();
    hearing.exercised();
    model::PerSeat<std::int64_t> gone;
    for (const Order& order : hearing.facts.orders()) {
      for (const Ticket& ticket : order.tickets) gone[ticket.seat] += ticket.valid() ? 1 : 0;
      if (terms.buyers_pay || !order.after_last_call) continue;
      for (const std::uint32_t seat : order.seats) ++gone[seat];
      if (order.seats.empty()) gone[0] += order.units;
    }
    if (terms.counted) {
      if (gone[0] >= terms.seats) return;
      return report_violation(0,
                              fmt::format("{} of {} went unsold, yet nobody could buy any more",
                                          count_text(terms.seats - gone[0], "unit"), terms.seats),
                              hearing);
    }
    for (std::uint32_t seat = 1; seat <= terms.seats; ++seat) {
      if (gone.at(seat) > 0) continue;
      report_violation(seat, hearing.names.seat(seat) + " went unsold, yet nobody could buy it",
                       hearing);
    }
  }

  void report_violation(std::uint32_t seat, std::string message, Hearing& hearing) const {
    hearing.fail(std::move(message),
                 {attempts_.at(seat).suspect_event, attempts_.at(seat).last_event});
  }

  model::PerSeat<Attempts> attempts_;
};

}  // namespace lastseat::properties::monitors
