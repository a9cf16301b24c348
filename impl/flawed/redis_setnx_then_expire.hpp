#pragma once

#include <string>
#include <utility>

#include "impl/holds/redis_hold.hpp"

namespace lastseat::impl {

// SETNX, then EXPIRE. A crash between the two leaves a lock that never lapses.
class RedisSetnxThenExpire : public RedisHold {
 public:
  using RedisHold::RedisHold;

 protected:
  Task<bool> lock(Redis& redis, std::string name, const std::string& token) const override {
    RedisCommand claim{RedisCommand::Verb::set_if_absent, name, token};
    const RedisReply claimed = co_await redis.send(std::move(claim));
    if (claimed.number != 1) co_return false;
    RedisCommand expire{.verb = RedisCommand::Verb::expire, .key = name, .ttl = lock_for()};
    co_await redis.send(std::move(expire));
    co_return true;
  }
};

}  // namespace lastseat::impl
