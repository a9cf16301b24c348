#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "impl/counted/counted_stock.hpp"

namespace lastseat::impl {

// SQL counts the unsold units and Redis the reserved ones; the difference is on sale. A sale must
// change both, and no transaction spans them. This one commits the sale and then clears the
// reservation, so a crash in between counts the units twice until the reservation lapses.
class DualWrite : public CountedStock {
 public:
  using CountedStock::CountedStock;

  void declare(Needs& needs) const override;
  Task<bool> sell(Context context, Transaction& tx, const Booking& booking) const override;
  Task<void> give_back(Context, Transaction&, const Booking&) const override { co_return; }
  Task<void> hold_ended(Context context, const Booking& booking) const override;
  // SQL alone cannot say what is free.
  Task<std::optional<Supply>> supply(Context, Transaction&, EventId) const override {
    co_return std::nullopt;
  }

 protected:
  Task<Booked> place(Context context, const Hold& hold) const override;

  // Adds the hold's units to a count in Redis, and gives how many are reserved in all.
  virtual Task<std::int64_t> reserve(Redis& redis, const Hold& hold) const;
  // The key of the count that `reserve` adds to.
  virtual std::string count_key(const Hold& hold) const;

  // Takes a booking's units off its count, at most once.
  static Task<void> clear_reservation(Redis& redis, const Booking& booking);
  static Task<std::int64_t> add_to_count(Redis& redis, std::string key, std::int64_t units);
  static Task<void> expire_count(Redis& redis, std::string key, Duration ttl);

 private:
  Task<Booked> book_if_in_stock(Context context, const Hold& hold, std::int64_t reserved) const;
};

}  // namespace lastseat::impl
