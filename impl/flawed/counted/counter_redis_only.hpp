#pragma once

#include <cstdint>
#include <utility>

#include "impl/counted/checkout_keys.hpp"
#include "impl/counted/counter_rows.hpp"

namespace lastseat::impl {

// The checkout's Redis key is the reservation, and its TTL is the deadline. A key that expires
// tells nobody, so nothing ever puts an abandoned checkout's units back on the counter.
class CounterRedisOnly : public CounterWithKeys {
 public:
  using CounterWithKeys::CounterWithKeys;

  Task<bool> sell(Context context, Transaction&, const Booking& booking) const override {
    RedisCommand get{RedisCommand::Verb::get, checkout_key(booking.user, booking.key)};
    const RedisReply checkout = co_await context.redis.send(std::move(get));
    co_return checkout.text.has_value();
  }

  Task<void> give_back(Context context, Transaction& tx, const Booking& booking) const override {
    RedisCommand remove{RedisCommand::Verb::remove, checkout_key(booking.user, booking.key)};
    const RedisReply removed = co_await context.redis.send(std::move(remove));
    if (removed.number == 1) co_await add_to_counter(tx, booking.event, booking.quantity);
  }

  Task<void> sweep(Context) const override { co_return; }

 protected:
  Task<std::int64_t> reclaim(Context, Transaction& tx, EventId event, Instant) const override {
    return lock_counter(tx, event);
  }
};

}  // namespace lastseat::impl
