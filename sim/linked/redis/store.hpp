#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "impl/ports/redis_command.hpp"

namespace lastseat::sim::redis {

// Redis 7's strings and expiry: a plain object with no clock of its own.
class Store {
 public:
  struct Entry {
    std::string value;
    std::optional<impl::Instant> expires;
  };

  impl::RedisReply apply(const impl::RedisCommand& command, impl::Instant now);

  // For a failover that forgets a write: what a key holds, and putting that back.
  std::optional<Entry> peek(const std::string& key) const;
  void put_back(const std::string& key, std::optional<Entry> entry);
  void clear() { entries_.clear(); }

  std::optional<impl::Instant> next_expiry(impl::Instant now) const;
  std::uint64_t state_hash(impl::Instant now) const;

 private:
  Entry* find(const std::string& key, impl::Instant now);
  impl::RedisReply increment(const impl::RedisCommand& command, Entry* entry);

  std::map<std::string, Entry> entries_;
};

}  // namespace lastseat::sim::redis
