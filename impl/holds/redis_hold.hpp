#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "impl/holds/atomic_hold.hpp"
#include "impl/service/best_effort.hpp"

namespace lastseat::impl {

// A short Redis lock turns rivals away before they reach the database. The lock can lapse or be
// lost, so the conditional UPDATE still has the last word.
class RedisHold : public AtomicHold {
 public:
  explicit RedisHold(const Settings& settings) : lock_for_(settings.get<Duration>("lock_for")) {}

  void declare(Needs& needs) const override { needs.redis = true; }

  // If a port fails on the way, the locks are left to lapse.
  Task<Booked> place(Context context, const Hold& hold) const override {
    const std::string token = context.runtime.token();
    std::size_t locked = 0;
    for (const Seat& seat : hold.seats) {
      const bool claimed = co_await lock(context.redis, lock_name(seat), token);
      if (!claimed) break;
      ++locked;
    }
    Booked booking;
    if (locked == hold.seats.size()) booking = co_await HoldStrategy::place(context, hold);
    while (locked > 0) {
      co_await best_effort(unlock(context.redis, lock_name(hold.seats[--locked]), token));
    }
    co_return booking;
  }

 protected:
  virtual Task<bool> lock(Redis& redis, std::string name, const std::string& token) const {
    RedisCommand claim{RedisCommand::Verb::set_if_absent, std::move(name), token, lock_for_};
    const RedisReply claimed = co_await redis.send(std::move(claim));
    if (!claimed.error.empty()) throw Unavailable("redis: " + claimed.error);
    co_return claimed.number == 1;
  }

  // By now the lock may be a successor's, so it is deleted only if it still has our token.
  virtual Task<void> unlock(Redis& redis, std::string name, const std::string& token) const {
    RedisCommand release{RedisCommand::Verb::remove_if_equal, std::move(name), token};
    co_await redis.send(std::move(release));
  }

  Duration lock_for() const { return lock_for_; }

 private:
  static std::string lock_name(const Seat& seat) {
    return "lock:seat:" + std::to_string(number(seat.id));
  }

  Duration lock_for_;
};

}  // namespace lastseat::impl
