#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "impl/counted/locked_counter.hpp"
#include "impl/service/best_effort.hpp"

namespace lastseat::impl {

// The Redis key of one checkout. A user's name may hold any character, so its length is given.
inline std::string checkout_key(const std::string& user, const std::string& hold_key) {
  return fmt::format("checkout:{}:{}:{}", user.size(), user, hold_key);
}

inline Task<std::optional<Booking>> hinted_booking(Context context, const Hold& hold) {
  RedisCommand get{RedisCommand::Verb::get, checkout_key(hold.user, hold.key)};
  const RedisReply hint = co_await try_send(context.redis, std::move(get));
  if (!hint.text) co_return std::nullopt;
  std::int64_t id = 0;
  std::from_chars(hint.text->data(), hint.text->data() + hint.text->size(), id);
  std::optional<Booking> booking = co_await find_booking(context, BookingId{id});
  if (booking && (booking->user != hold.user || booking->key != hold.key)) booking.reset();
  co_return booking;
}

// The locked counter, with a Redis key for each checkout that lasts as long as its hold. A buyer
// who asks again is sent straight to their booking. The key is only a hint: the database checks
// what it says, and answers alone when it is missing or Redis is down.
class CounterWithKeys : public LockedCounter {
 public:
  using LockedCounter::LockedCounter;

  void declare(Needs& needs) const override {
    LockedCounter::declare(needs);
    needs.redis = true;
  }

  Task<Response> hold(Context context, Hold hold) const override {
    const std::optional<Booking> earlier = co_await hinted_booking(context, hold);
    if (!earlier) co_return co_await LockedCounter::hold(context, std::move(hold));
    context.runtime.count("checkout-key-hit");
    co_return co_await repeated(context, hold, *earlier);
  }

 protected:
  Task<Booked> place(Context context, const Hold& hold) const override {
    const Booked booking = co_await LockedCounter::place(context, hold);
    if (booking) {
      RedisCommand set{RedisCommand::Verb::set, checkout_key(hold.user, hold.key),
                       std::to_string(number(*booking)), hold.expires_at - hold.now};
      co_await try_send(context.redis, std::move(set));
    }
    co_return booking;
  }
};

}  // namespace lastseat::impl
