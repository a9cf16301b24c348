#include "impl/flawed/counted/dual_write.hpp"

#include <exception>
#include <utility>

#include <fmt/core.h>

#include "impl/counted/checkout_keys.hpp"
#include "impl/counted/counter_rows.hpp"

namespace lastseat::impl {

namespace {

Duration length_of(const Hold& hold) { return hold.expires_at - hold.now; }

// Time is cut into periods as long as a hold, each with a count of the reservations made in it.
// A count is forgotten once all of them have run out, so nothing has to find the expired ones.
std::string period_key(const Hold& hold, int periods_later) {
  const std::int64_t period = hold.now.time_since_epoch() / length_of(hold);
  return fmt::format("reserved:{}:{}", number(hold.event), period + periods_later);
}

Task<std::int64_t> read_count(Redis& redis, std::string key) {
  RedisCommand get{RedisCommand::Verb::get, std::move(key)};
  const RedisReply count = co_await redis.send(std::move(get));
  co_return count.text ? std::stoll(*count.text) : 0;
}

}  // namespace

void DualWrite::declare(Needs& needs) const {
  CountedStock::declare(needs);
  needs.redis = true;
}

// It reserves before it reads, so of two rivals at least one sees the other. After a timeout the
// hold may have been made, so its reservation is left to expire.
Task<Booked> DualWrite::place(Context context, const Hold& hold) const {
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

Task<Booked> DualWrite::book_if_in_stock(Context context, const Hold& hold,
                                         std::int64_t reserved) const {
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

Task<bool> DualWrite::sell(Context, Transaction& tx, const Booking& booking) const {
  co_await take_from_counter(tx, booking.event, booking.quantity);
  co_return true;
}

Task<void> DualWrite::hold_ended(Context context, const Booking& booking) const {
  return clear_reservation(context.redis, booking);
}

// A rival who started a moment later may already be in the next period.
Task<std::int64_t> DualWrite::reserve(Redis& redis, const Hold& hold) const {
  const std::int64_t current = co_await add_to_count(redis, count_key(hold), hold.quantity);
  co_await expire_count(redis, count_key(hold), 3 * length_of(hold));
  const std::int64_t earlier = co_await read_count(redis, period_key(hold, -1));
  const std::int64_t later = co_await read_count(redis, period_key(hold, 1));
  co_return earlier + current + later;
}

std::string DualWrite::count_key(const Hold& hold) const { return period_key(hold, 0); }

Task<void> DualWrite::clear_reservation(Redis& redis, const Booking& booking) {
  RedisCommand get{RedisCommand::Verb::get, checkout_key(booking.user, booking.key)};
  const RedisReply count = co_await redis.send(std::move(get));
  if (!count.text) co_return;
  RedisCommand remove{RedisCommand::Verb::remove, checkout_key(booking.user, booking.key)};
  const RedisReply removed = co_await redis.send(std::move(remove));
  if (removed.number == 1) co_await add_to_count(redis, *count.text, -booking.quantity);
}

Task<std::int64_t> DualWrite::add_to_count(Redis& redis, std::string key, std::int64_t units) {
  RedisCommand add{.verb = RedisCommand::Verb::increment, .key = std::move(key), .amount = units};
  const RedisReply count = co_await redis.send(std::move(add));
  co_return count.number;
}

Task<void> DualWrite::expire_count(Redis& redis, std::string key, Duration ttl) {
  RedisCommand expire{.verb = RedisCommand::Verb::expire, .key = std::move(key), .ttl = ttl};
  co_await redis.send(std::move(expire));
}

}  // namespace lastseat::impl
