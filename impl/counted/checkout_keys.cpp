#include "impl/counted/checkout_keys.hpp"

#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "impl/service/best_effort.hpp"

namespace lastseat::impl {

namespace {

Task<std::optional<Booking>> hinted_booking(Context context, const Hold& hold) {
  RedisCommand get{RedisCommand::Verb::get, checkout_key(hold.user, hold.key)};
  const RedisReply hint = co_await try_send(context.redis, std::move(get));
  if (!hint.text) co_return std::nullopt;
  std::int64_t id = 0;
  std::from_chars(hint.text->data(), hint.text->data() + hint.text->size(), id);
  std::optional<Booking> booking = co_await find_booking(context, BookingId{id});
  if (booking && (booking->user != hold.user || booking->key != hold.key)) booking.reset();
  co_return booking;
}

}  // namespace

std::string checkout_key(const std::string& user, const std::string& hold_key) {
  return fmt::format("checkout:{}:{}:{}", user.size(), user, hold_key);
}

void CounterWithKeys::declare(Needs& needs) const {
  LockedCounter::declare(needs);
  needs.redis = true;
}

Task<Response> CounterWithKeys::hold(Context context, Hold hold) const {
  const std::optional<Booking> earlier = co_await hinted_booking(context, hold);
  if (!earlier) co_return co_await LockedCounter::hold(context, std::move(hold));
  context.runtime.count("checkout-key-hit");
  co_return co_await repeated(context, hold, *earlier);
}

Task<Booked> CounterWithKeys::place(Context context, const Hold& hold) const {
  const Booked booking = co_await LockedCounter::place(context, hold);
  if (booking) {
    RedisCommand set{RedisCommand::Verb::set, checkout_key(hold.user, hold.key),
                     std::to_string(number(*booking)), hold.expires_at - hold.now};
    co_await try_send(context.redis, std::move(set));
  }
  co_return booking;
}

}  // namespace lastseat::impl
