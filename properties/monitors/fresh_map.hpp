#pragma once

#include <algorithm>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// A map may show a seat as it was at any moment from `map_lag` before it was asked for.
class FreshMap final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    if (terms.counted || terms.no_deadlines) return {};
    return {Kind::asked,      Kind::answered, Kind::ticket_issued, Kind::charged,
            Kind::authorized, Kind::fault,    Kind::last_call};
  }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.kind == Kind::last_call) return settle(facts);
    if (event.kind == Kind::fault) {
      // A map delayed by a fault may be cached as the fault ends, and then served for `map_lag`.
      if (event.fault == traces::Fault::replica_lag || facts.disturbed({.asked_at = event.time})) {
        excused_until_ = std::max(excused_until_, std::max(event.time, event.deadline) +
                                                      model::aftermath + facts.terms().map_lag);
      }
      return;
    }
    if (event.route == Route::seat_map) {
      if (event.kind == Kind::asked) return void(open_maps_.emplace(event.task, event.time));
      open_maps_.erase(event.task);
      if (event.status != 200) return;
      const bool excused =
          facts.request().asked_at <= excused_until_ || facts.cancellation() != Progress::unasked;
      excused ? hearing.excused() : judge(event, hearing);
      return;
    }
    if (event.route == Route::hold && (event.kind == Kind::asked || !model::in_doubt(event))) {
      for (const std::uint32_t seat : event.seats)
        seats_[seat].requests += event.kind == Kind::asked ? 1 : -1;
    }
    if (facts.order() != nullptr) follow_order(event, facts);
  }

  void reset() override {
    excused_until_ = Time::min();
    seats_.clear();
    occupants_.clear();
    open_maps_.clear();
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    if (facts.cancellation() == Progress::confirmed) return 0;
    std::uint64_t sum = 1;
    Time horizon = facts.now();
    for (const auto& [task, asked_at] : open_maps_) {
      sum += hash_of(task, asked_at.count());
      horizon = std::min(horizon, asked_at);
    }
    if (horizon <= excused_until_) sum += hash_of(excused_until_.count());
    horizon = std::max(horizon, excused_until_);
    // Times before the horizon cannot affect any verdict, so they all hash alike.
    horizon -= facts.terms().map_lag;
    const auto blur = [&](Time time) {
      return time < horizon ? Time::min().count() : time.count();
    };
    for (std::uint32_t number = 0; number < seats_.limit(); ++number) {
      const Seat seat = seats_.at(number);
      const Order* occupant = occupants_.of(number, facts);
      // An occupant whose release or refund is under way has the seat again if that is refused.
      const bool taken = occupant != nullptr &&
                         (facts.now() < occupant->deadline || occupant->valid_tickets() > 0);
      const std::uint64_t hash =
          hash_of(seat.requests, blur(taken ? seat.taken_since : Time::min()), blur(seat.free_from),
                  blur(seat.free_from_but_for_latest), occupant != nullptr ? occupant->id : 0);
      sum += hash_of(number, hash) - hash_of(number, untouched_hash);
    }
    return sum;
  }

 private:
  struct Seat {
    std::int64_t requests = 0;     // Under way, or in doubt.
    Time taken_since{};            // By its occupant, for certain.
    Time free_from = Time::min();  // No order can have it after this.
    Time free_from_but_for_latest = Time::min();
  };

  static constexpr std::uint64_t untouched_hash =
      hash_of(0, Time::min().count(), Time::min().count(), Time::min().count(), 0);

  void follow_order(const Event& event, const Facts& facts) {
    const Order& order = *facts.order();
    const bool released = event.route == Route::release && model::succeeded(event);
    const bool whole_order = event.kind != Kind::ticket_issued && order.granted;
    const bool pays = event.kind == Kind::charged || event.kind == Kind::authorized;
    if (!released &&
        (pays ? !order.is_paid_by(event) || order.charges.size() > 1 : !facts.is_news()))
      return;
    for (const std::uint32_t number : whole_order ? order.seats : event.seats) {
      Seat& seat = seats_[number];
      if (order.has_paid() || event.kind == Kind::ticket_issued) {
        seat.free_from = seat.free_from_but_for_latest = Time::max();
      } else if (facts.is_news()) {
        seat.free_from_but_for_latest = seat.free_from;
        seat.free_from = std::max(seat.free_from, order.deadline);
        if (!facts.surely_holding(order)) seat.free_from_but_for_latest = seat.free_from;
      } else if (released && occupants_.of(number, facts) == &order) {
        seat.free_from =
            std::max(seat.free_from_but_for_latest, std::min(seat.free_from, event.time));
      }
      if (!facts.is_news() || pays || !facts.surely_has(order, number)) continue;
      const bool unbroken = occupants_.of(number, facts) == &order && facts.surely_holding(order);
      occupants_.replace(number, order, facts);
      if (!unbroken) seat.taken_since = event.time;
    }
  }

  // By the last call, whatever is not sold is free. Money with no ticket may yet be a sale.
  void settle(const Facts& facts) {
    excused_until_ = Time::min();
    for (std::uint32_t number = 0; number < seats_.limit(); ++number) {
      Seat& seat = seats_[number];
      seat.free_from = seat.free_from_but_for_latest = facts.now();
      seat.requests = 0;
    }
    const auto keep = [&](std::uint32_t number) {
      seats_[number].free_from = seats_[number].free_from_but_for_latest = Time::max();
    };
    for (const Order& order : facts.orders()) {
      if (order.tickets.empty() && order.charged() > order.refunded())
        std::ranges::for_each(order.seats, keep);
      for (const Ticket& ticket : order.tickets) {
        if (ticket.valid()) keep(ticket.seat);
      }
    }
  }

  void judge(const Event& map, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    hearing.exercised();
    const Time oldest = facts.request().asked_at - facts.terms().map_lag;
    shown_free_.assign(std::size_t{facts.terms().seats} + 1, false);
    for (const std::uint32_t number : map.seats) {
      if (number < shown_free_.size()) shown_free_[number] = true;
    }
    for (std::uint32_t number = 1; number <= facts.terms().seats; ++number) {
      const Seat seat = seats_.at(number);
      const Order* occupant = occupants_.of(number, facts);
      const bool stale = shown_free_[number] ? occupant != nullptr && seat.taken_since < oldest &&
                                                   facts.surely_has(*occupant, number)
                                             : seat.requests <= 0 && seat.free_from < oldest;
      if (!stale) continue;
      return hearing.fail(
          fmt::format(
              "the seat map showed {} as {}, which it had not been for over {} (sale.map_lag)",
              hearing.names.seat(number), shown_free_[number] ? "free" : "taken",
              traces::time_span(facts.terms().map_lag)),
          {occupant != nullptr ? occupant->granted_event : no_event, facts.request().asked_event});
    }
  }

  Time excused_until_ = Time::min();
  model::PerSeat<Seat> seats_;
  model::Occupants occupants_;
  boost::unordered_flat_map<std::uint64_t, Time> open_maps_;
  std::vector<bool> shown_free_;
};

}  // namespace lastseat::properties::monitors
