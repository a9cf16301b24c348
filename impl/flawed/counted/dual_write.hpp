#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "impl/counted/checkout_keys.hpp"
#include "impl/counted/counted_stock.hpp"
#include "impl/counted/counter_rows.hpp"

namespace lastseat::impl {

inline Duration length_of(const Hold& hold) { return hold.expires_at - hold.now; }

// Time is cut into periods as long as a hold, each with a count of the reservations made in it.
// A count is forgotten once all of them have run out, so nothing has to find the expired ones.
inline std::string period_key(const Hold& hold, int periods_later) {
  const std::int64_t period = hold.now.time_since_epoch() / length_of(hold);
  return fmt::format("reserved:{}:{}", number(hold.event), period + periods_later);
}

inline Task<std::int64_t> read_count(Redis& redis, std::string key, Site site = Site::here()) {
  RedisCommand get{RedisCommand::Verb::get, std::move(key)};
  const RedisReply count = co_await redis.send(std::move(get), site);
  co_return count.text ? std::stoll(*count.text) : 0;
}

// SQL counts the unsold units and Redis the reserved ones; the difference is on sale. A sale must
// change both, and no transaction spans them. This one commits the sale and then clears the
// reservation, so a crash in between counts the units twice until the reservation lapses.
class DualWrite : public CountedStock {
 public:
  using CountedStock::CountedStock;

  void declare(Needs& needs) const override {
    CountedStock::declare(needs);
    needs.redis = true;
  }

  Task<bool> sell(Context, Transaction& tx, const Booking& booking) const override {
    co_await take_from_counter(tx, booking.event, booking.quantity);
    co_return true;
  }

  Task<void> give_back(Context, Transaction&, const Booking&) const override { co_return; }

  Task<void> hold_ended(Context context, const Booking& booking) const override {
    return clear_reservation(context.redis, booking);
  }

  // SQL alone cannot say what is free.
  Task<std::optional<Supply>> supply(Context, Transaction&, EventId) const override {
    co_return std::nullopt;
  }

 protected:
  // It reserves before it reads, so of two rivals at least one sees the other. After a timeout the
  // hold may have been made, so its reservation is left to expire.
  Task<Booked> place(Context context, const Hold& hold) const override {
    const std::int64_t reserved = co_await reserve(context.redis, hold);
    Booked booking;
    std::exception_ptr refusal;
    try {
      booking = co_await book_if_in_stock(context, hold, reserved);
    } catch (const SqlError&) {
      refusal = std::current_exception();
    }
    if (!booking) co_await add_to_count(context.redis, count_key(hold), -hold.quantity);
    if (refusal) std::rethrow_exception(refusal);
    co_return booking;
  }

  // Adds the hold's units to a count in Redis, and gives how many are reserved in all.
  // A rival who started a moment later may already be in the next period.
  virtual Task<std::int64_t> reserve(Redis& redis, const Hold& hold) const {
    const std::int64_t current = co_await add_to_count(redis, count_key(hold), hold.quantity);
    co_await expire_count(redis, count_key(hold), 3 * length_of(hold));
    const std::int64_t earlier = co_await read_count(redis, period_key(hold, -1));
    const std::int64_t later = co_await read_count(redis, period_key(hold, 1));
    co_return earlier + current + later;
  }

  // The key of the count that `reserve` adds to.
  virtual std::string count_key(const Hold& hold) const { return period_key(hold, 0); }

  // Takes a booking's units off its count, at most once.
  static Task<void> clear_reservation(Redis& redis, const Booking& booking,
                                      Site site = Site::here()) {
    RedisCommand get{RedisCommand::Verb::get, checkout_key(booking.user, booking.key)};
    const RedisReply count = co_await redis.send(std::move(get), site);
    if (!count.text) co_return;
    RedisCommand remove{RedisCommand::Verb::remove, checkout_key(booking.user, booking.key)};
    const RedisReply removed = co_await redis.send(std::move(remove), site);
    if (removed.number == 1) co_await add_to_count(redis, *count.text, -booking.quantity, site);
  }

  static Task<std::int64_t> add_to_count(Redis& redis, std::string key, std::int64_t units,
                                         Site site = Site::here()) {
    RedisCommand add{.verb = RedisCommand::Verb::increment, .key = std::move(key), .amount = units};
    const RedisReply count = co_await redis.send(std::move(add), site);
    co_return count.number;
  }

  static Task<void> expire_count(Redis& redis, std::string key, Duration ttl,
                                 Site site = Site::here()) {
    RedisCommand expire{.verb = RedisCommand::Verb::expire, .key = std::move(key), .ttl = ttl};
    co_await redis.send(std::move(expire), site);
  }

 private:
  Task<Booked> book_if_in_stock(Context context, const Hold& hold, std::int64_t reserved) const {
    const Result unsold = co_await context.database.run(
        "SELECT available FROM counters WHERE event_id = $1", hold.event);
    if (reserved > unsold.row().integer(0)) co_return std::nullopt;
    RedisCommand note{RedisCommand::Verb::set, checkout_key(hold.user, hold.key), count_key(hold),
                      2 * length_of(hold)};
    co_await context.redis.send(std::move(note));
    std::optional<Transaction> tx = co_await begin_hold(context, hold);
    if (!tx) co_return std::nullopt;
    co_return co_await commit_hold(*tx, hold);
  }
};

}  // namespace lastseat::impl
