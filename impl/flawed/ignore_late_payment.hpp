#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// There is no hold left to confirm, so nothing is done, and the provider keeps the buyer's money.
class IgnoreLatePayment : public LatePayment {
 public:
  Task<void> handle(Context context, const Booking&) const override {
    context.runtime.count("late-payment-dropped");
    co_return;
  }
};

}  // namespace lastseat::impl
