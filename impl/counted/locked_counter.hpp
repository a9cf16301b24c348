#pragma once

#include <cstdint>

#include "impl/counted/counted_stock.hpp"

namespace lastseat::impl {

// One short transaction locks the counter, decrements it and records the reservation. Whoever finds
// too few units left reclaims those of expired reservations, under the same lock.
class LockedCounter : public CountedStock {
 public:
  using CountedStock::CountedStock;

  Task<void> give_back(Context context, Transaction& tx, const Booking& booking) const override;
  Task<void> sweep(Context context) const override;

 protected:
  Task<Booked> place(Context context, const Hold& hold) const override;

  // Takes all of the hold's units. If it cannot, the transaction is rolled back.
  virtual Task<bool> take(Context context, Transaction& tx, const Hold& hold) const;

  // Returns to the counter, which the caller has locked, the units of the reservations that expire
  // no later than `until`. Gives how many are available then.
  virtual Task<std::int64_t> reclaim(Context context, Transaction& tx, EventId event,
                                     Instant until) const;
};

}  // namespace lastseat::impl
