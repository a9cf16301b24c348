#pragma once

#include <cstdint>
#include <string>

#include "impl/flawed/counted/dual_write.hpp"

namespace lastseat::impl {

// One count of reserved units, with the first reservation's TTL. When it expires, so do all the
// younger reservations, and clearing an old one later takes from a count that never had it.
class CounterKeyTtl : public DualWrite {
 public:
  using DualWrite::DualWrite;

 protected:
  Task<std::int64_t> reserve(Redis& redis, const Hold& hold) const override {
    const std::int64_t reserved = co_await add_to_count(redis, count_key(hold), hold.quantity);
    if (reserved == hold.quantity) {
      co_await expire_count(redis, count_key(hold), hold.expires_at - hold.now);
    }
    co_return reserved;
  }

  std::string count_key(const Hold& hold) const override {
    return "reserved:" + std::to_string(number(hold.event));
  }
};

}  // namespace lastseat::impl
