#pragma once

#include <cstdint>

#include "impl/counted/unit_pool.hpp"

namespace lastseat::impl {

// Leaves refilling to the job. Between two of its rounds an empty pool looks like a sell-out.
class PoolNoInlineRefill : public UnitPool {
 public:
  using UnitPool::UnitPool;

 protected:
  Task<bool> take(Context, Transaction& tx, const Hold& hold) const override {
    const std::int64_t drawn = co_await draw(tx, hold.event, hold.quantity);
    co_return drawn == hold.quantity;
  }
};

}  // namespace lastseat::impl
