#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "impl/service/best_effort.hpp"
#include "impl/service/bookings.hpp"

namespace lastseat::impl {

// A hold is a Redis key that lasts as long as the hold, and the seat's row says only whether it is
// sold. Nothing has to expire anything, but every hold is lost when Redis loses its keys.
class RedisTtlHold : public HoldStrategy {
 public:
  explicit RedisTtlHold(const Settings& settings) {
    if (settings.get<std::string>("confirm") != "booking-row")
      throw BadDesign(
          "design.hold=redis-ttl marks no seat's row, so it needs design.confirm=booking-row");
  }

  void declare(Needs& needs) const override { needs.redis = true; }

  Task<Booked> place(Context context, const Hold& hold) const override {
    const std::string owner = hold.user + "/" + hold.key;
    std::vector<Seat> claimed;
    for (const Seat& seat : hold.seats) {
      RedisCommand claim{RedisCommand::Verb::set_if_absent, key_of(hold.event, seat.code), owner,
                         hold.expires_at - hold.now};
      const RedisReply reply = co_await context.redis.send(std::move(claim));
      if (!reply.error.empty()) throw Unavailable("redis: " + reply.error);
      if (reply.number != 1) break;
      claimed.push_back(seat);
    }
    Booked booking;
    if (claimed.size() == hold.seats.size()) booking = co_await HoldStrategy::place(context, hold);
    if (!booking) co_await remove_keys(context, hold.event, claimed, owner);
    co_return booking;
  }

  // The key is also gone once the seat is sold.
  Task<bool> take(Context, Transaction& tx, const Hold&, const Seat& seat) const override {
    const Result unsold = co_await tx.run(
        "SELECT status FROM seats WHERE id = $1 AND status <> 'SOLD' FOR SHARE", seat.id);
    co_return !unsold.empty();
  }

  Task<void> forget(Context context, const Booking& booking) const override {
    return remove_keys(context, booking.event, booking.seats, booking.user + "/" + booking.key);
  }

  Task<void> show_holds(Context context, EventId event,
                        std::vector<SeatView>& seats) const override {
    for (SeatView& seat : seats) {
      RedisCommand get{RedisCommand::Verb::get, key_of(event, seat.code)};
      const RedisReply holder = co_await context.redis.send(std::move(get));
      if (holder.text) seat.available = false;
    }
  }

 private:
  static std::string key_of(EventId event, const std::string& code) {
    return fmt::format("hold:{}:{}", number(event), code);
  }

  static Task<void> remove_keys(Context context, EventId event, std::vector<Seat> seats,
                                std::string owner) {
    for (const Seat& seat : seats) {
      RedisCommand remove{RedisCommand::Verb::remove_if_equal, key_of(event, seat.code), owner};
      co_await try_send(context.redis, std::move(remove));
    }
  }
};

}  // namespace lastseat::impl
