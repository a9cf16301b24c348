#pragma once

#include <optional>
#include <vector>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// What every way of selling by quantity shares. An event has one row in `counters`, and a booking
// whose status is 'HELD' is the reservation. Selling, releasing and reclaiming all change that
// status, so only one of them can win.
class CountedStock : public Stock {
 public:
  // Throws BadDesign if another key chooses a part that works only on numbered seats.
  explicit CountedStock(const Settings& settings);

  void declare(Needs& needs) const override { needs.counted_stock = true; }
  std::vector<Migration> migrations() const override;
  void check_terms(const NewEvent& event) const override;

  Task<void> open(Context context, Transaction& tx, const NewEvent& event) const override;
  Task<Response> hold(Context context, Hold hold) const override;
  Task<bool> sell(Context context, Transaction& tx, const Booking& booking) const override;
  Task<void> restock(Context context, Transaction& tx, const Booking& booking,
                     SeatId seat) const override;
  Task<std::optional<Supply>> supply(Context context, Transaction& tx,
                                     EventId event) const override;

 protected:
  // Takes the hold's units and records the booking. Nothing if the race was lost.
  virtual Task<Booked> place(Context context, const Hold& hold) const = 0;
};

// Records the booking and commits the transaction that took its units.
Task<Booked> commit_hold(Transaction& tx, const Hold& hold);

}  // namespace lastseat::impl
