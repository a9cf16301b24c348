#pragma once

#include <chrono>
#include <string>

#include "impl/service/bookings.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Marks a booking's payments. Another application on the same account may use the same booking ids.
inline std::string payment_reference(const Booking& booking) {
  return std::to_string(text_hash(booking.user + '\n' + booking.key));
}

// Makes the call again after a 429, with waits that double.
template <class MakeCall>
Task<ProviderReply> with_backoff(Context context, MakeCall make_call) {
  constexpr std::chrono::seconds longest_wait(8);
  for (std::chrono::seconds wait(1);; wait *= 2) {
    ProviderReply answer = co_await make_call();
    if (answer.status != 429 || wait > longest_wait) co_return answer;
    co_await context.runtime.sleep(wait);
  }
}

// None of these needs an idempotency key: a payment takes no money until it is confirmed, and can
// succeed only once however often it is.

inline Task<ProviderReply> create_payment(Context context, const Booking& booking,
                                          bool manual_capture = false, Site site = Site::here()) {
  return context.provider.call({.operation = ProviderCall::Operation::create_payment,
                                .booking = booking.id,
                                .amount = booking.amount,
                                .reference = payment_reference(booking),
                                .manual_capture = manual_capture},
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

inline Task<ProviderReply> capture_payment(Context context, const std::string& payment,
                                           Site site = Site::here()) {
  return context.provider.call(
      {.operation = ProviderCall::Operation::capture_payment, .payment = payment}, site);
}

inline Task<ProviderReply> list_refunds(Context context, const std::string& payment,
                                        Site site = Site::here()) {
  return context.provider.call(
      {.operation = ProviderCall::Operation::list_refunds, .payment = payment}, site);
}

}  // namespace lastseat::impl
