#pragma once

#include <string>
#include <utility>

#include "impl/service/bookings.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// None of these needs an idempotency key: a payment takes no money until it is confirmed, and can
// succeed only once however often it is.

inline Task<ProviderReply> create_payment(Context context, const Booking& booking,
                                          Site site = Site::here()) {
  return context.provider.call({.operation = ProviderCall::Operation::create_payment,
                                .booking = booking.id,
                                .amount = booking.amount},
                               site);
}

inline Task<ProviderReply> confirm_payment(Context context, const std::string& payment,
                                           const std::string& method, Site site = Site::here()) {
  return context.provider.call({.operation = ProviderCall::Operation::confirm_payment,
                                .payment = payment,
                                .payment_method = method},
                               site);
}

inline Task<ProviderReply> retrieve_payment(Context context, const std::string& payment,
                                            Site site = Site::here()) {
  return context.provider.call(
      {.operation = ProviderCall::Operation::retrieve_payment, .payment = payment}, site);
}

inline Task<ProviderReply> cancel_payment(Context context, const std::string& payment,
                                          Site site = Site::here()) {
  return context.provider.call(
      {.operation = ProviderCall::Operation::cancel_payment, .payment = payment}, site);
}

inline Task<ProviderReply> list_refunds(Context context, const std::string& payment,
                                        Site site = Site::here()) {
  return context.provider.call(
      {.operation = ProviderCall::Operation::list_refunds, .payment = payment}, site);
}

}  // namespace lastseat::impl
