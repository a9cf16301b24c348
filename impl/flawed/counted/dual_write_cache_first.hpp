#pragma once

#include "impl/flawed/counted/dual_write.hpp"

namespace lastseat::impl {

// Clears the reservation and then sells. In between, neither store counts the units, and a crash
// keeps it so until the payment is settled again.
class DualWriteCacheFirst : public DualWrite {
 public:
  using DualWrite::DualWrite;

  Task<bool> sell(Context context, Transaction& tx, const Booking& booking) const override {
    co_await clear_reservation(context.redis, booking);
    co_return co_await DualWrite::sell(context, tx, booking);
  }
};

}  // namespace lastseat::impl
