#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/facts/facts.hpp"
#include "model/facts/kinds.hpp"
#include "model/facts/per_seat.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Tracks what could justify refusing a hold: concurrent requests, requests with an unknown outcome,
// and orders that may still have their stock. A seat keeps only its number of claims and when the
// latest began, so the cost of a request does not grow with the number of rivals.
class Claims {
 public:
  // What could have stood in the way of a hold, at some moment between its asking and its answer.
  struct Obstacles {
    bool stock = false;    // A rival, a leftover lock or a possible hold.
    bool limit = false;    // The buyer's own limit.
    bool repeat = false;   // Another attempt with the same idempotency key.
    bool excused = false;  // `stock` is due to a fault, or to a request in doubt.

    bool any() const { return stock || limit || repeat; }
  };

  static constexpr Kinds watched = {Kind::asked,      Kind::answered, Kind::charged,
                                    Kind::authorized, Kind::left,     Kind::last_call};

  void reset();
  void observe(const Event& event, const Facts& facts);
  std::uint64_t state_hash(const Facts& facts) const;

  // Of the hold that was last answered.
  Obstacles obstacles() const { return obstacles_; }
  // Whether enough was ever asked for, and not refused, to use up the stock.
  bool may_have_sold_out(const Facts& facts) const;

 private:
  // Counted stock is all seat 0, whose claims are only the requests under way.
  struct Seat {
    std::int64_t claims = 0;
    std::uint64_t claimed_at = 0;  // By `clock_`.
    bool maybe_taken = false;      // A request in doubt, or a lock it left, may hold it.
  };

  struct Attempt {
    std::vector<std::uint32_t> seats;
    std::uint64_t asked_at = 0;  // By `clock_`.
    bool opposed = false;
  };

  // A buyer's attempts under one key that were not refused.
  struct Purchase {
    std::int64_t units = 0;
    std::int64_t attempts = 0;
  };

  void on_hold_asked(const Event& event, const Facts& facts);
  void on_hold_answered(const Event& event, const Facts& facts);
  void weigh_purchases(const Event& event, const Facts& facts);
  void on_last_call(const Facts& facts);
  void set_claim(const Order& order, bool claims);
  void add_claim(std::uint32_t seat);
  bool opposed(const Attempt& attempt) const;

  PerSeat<Seat> seats_;
  boost::unordered_flat_map<std::uint64_t, Attempt> attempts_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Purchase> purchases_;  // By buyer and key.
  boost::unordered_flat_map<std::uint32_t, std::int64_t>
      buyers_units_;                // Their sum, under a limit.
  std::vector<bool> claiming_;      // By order.
  std::int64_t claimed_units_ = 0;  // Of counted stock, by orders and by requests in doubt.
  std::int64_t unrefused_units_ = 0;
  Time rivals_until_ = Time::min();
  std::uint64_t clock_ = 0;
  Obstacles obstacles_;
};

}  // namespace lastseat::model
