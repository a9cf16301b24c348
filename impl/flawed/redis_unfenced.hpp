#pragma once

#include "impl/flawed/read_then_write.hpp"
#include "impl/holds/redis_hold.hpp"

namespace lastseat::impl {

// Trusts the Redis lock to keep rivals out. A holder that stalls for longer than the lock lasts
// cannot know that it has lost it, and writes anyway.
class RedisUnfenced : public RedisHold {
 public:
  using RedisHold::RedisHold;

  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    return read_check_write(tx, hold, seat);
  }
};

}  // namespace lastseat::impl
