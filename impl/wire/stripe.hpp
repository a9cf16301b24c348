#pragma once

#include <optional>
#include <string_view>

#include "impl/http/http_message.hpp"
#include "impl/ports/payments.hpp"

// Stripe's API as a shop sees it.
namespace lastseat::impl::live {

// Without it, the account's own default decides what a call means and how it is answered.
inline constexpr std::string_view stripe_version = "2026-08-26.dahlia";
// The status of a payment whose `needs_action` is set.
inline constexpr std::string_view requires_action = "requires_action";

std::string_view stripe_name(PaymentStatus status);
std::string_view stripe_name(RefundStatus status);
std::string_view stripe_name(Webhook::Type type);
// Throws BadMessage for a status that Stripe does not have.
PaymentStatus payment_status_named(std::string_view name);

// Without Authorization and Stripe-Version. A list of refunds starts after the refund `after`, if
// given.
HttpRequest encode_call(const ProviderCall& call, std::string_view currency,
                        std::string_view after = {});

struct ReplyPage {
  ProviderReply reply;
  bool has_more = false;
};

// Throws BadMessage for a 200 that is not what the call should give.
ReplyPage decode_reply(ProviderCall::Operation operation, const HttpResponse& response);

// Gives nothing for an event of another type, or about something that names no booking: one
// account may sell other things too. Throws BadMessage.
std::optional<Webhook> decode_webhook(std::string_view body);

}  // namespace lastseat::impl::live
