#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

class SeatStock : public Stock {
 public:
  void check_terms(const NewEvent& event) const override;
  Task<void> open(Context context, Transaction& tx, const NewEvent& event) const override;
  Task<Response> hold(Context context, Hold hold) const override;
  Task<bool> sell(Context context, Transaction& tx, const Booking& booking) const override;
  Task<void> give_back(Context context, Transaction& tx, const Booking& booking) const override;
  Task<void> restock(Context context, Transaction& tx, const Booking& booking,
                     SeatId seat) const override;
  Task<std::optional<Supply>> supply(Context context, Transaction& tx,
                                     EventId event) const override;
  Task<void> hold_ended(Context context, const Booking& booking) const override;
  Task<void> sweep(Context context) const override;
};

}  // namespace lastseat::impl
