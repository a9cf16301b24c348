#pragma once

#include <string>
#include <utility>

#include "impl/holds/redis_hold.hpp"

namespace lastseat::impl {

// A plain DEL. If our lock has lapsed, the one that it deletes is a successor's.
class RedisBlindRelease : public RedisHold {
 public:
  using RedisHold::RedisHold;

 protected:
  Task<void> unlock(Redis& redis, std::string name, const std::string&) const override {
    RedisCommand release{RedisCommand::Verb::remove, std::move(name)};
    co_await redis.send(std::move(release));
  }
};

}  // namespace lastseat::impl
