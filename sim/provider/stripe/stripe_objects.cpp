#include "sim/provider/stripe/stripe_objects.hpp"

#include <boost/json/parse.hpp>

#include "impl/wire/secrets.hpp"
#include "impl/wire/stripe.hpp"
#include "sim/stage/fingerprint.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

namespace json = boost::json;
using impl::live::stripe_name;

namespace {

json::object card_error() {
  return {{"type", "card_error"},
          {"code", "card_declined"},
          {"decline_code", "generic_decline"},
          {"message", "Your card was declined."}};
}

std::string_view message_for(const impl::ProviderReply& reply) {
  static const std::map<std::string_view, std::string_view> messages{
      {"amount_too_large", "The refund is for more than is left of the charge."},
      {"api_error", "The provider failed, and may or may not have acted."},
      {"charge_already_refunded", "The charge has been refunded in full."},
      {"idempotency_error", "This idempotency key was first used with other parameters."},
      {"idempotency_key_in_use", "Another request with this idempotency key is under way."},
      {"parameter_invalid", "An idempotency key may have at most 255 characters."},
      {"parameter_missing", "The parameter payment_method is missing."},
      {"payment_intent_unexpected_state", "The PaymentIntent's status does not allow this."},
      {"rate_limit", "Too many requests."},
  };
  if (const auto known = messages.find(reply.error); known != messages.end()) return known->second;
  if (reply.error != "resource_missing") return "The request is not valid.";
  return reply.status == 404 ? "There is no such PaymentIntent."
                             : "The payment method must be pm_card_visa or pm_card_chargeDeclined.";
}

}  // namespace

StripeObjects::StripeObjects(Stage& stage, std::string stray_currency)
    : stage_(stage),
      suffix_(impl::live::random_hex(6)),
      stray_currency_(std::move(stray_currency)) {}

std::string StripeObjects::ledger_id(std::string_view wire_id) const {
  if (!wire_id.ends_with(suffix_)) return "foreign_" + std::string(wire_id);
  return std::string(wire_id.substr(0, wire_id.size() - suffix_.size()));
}

std::string StripeObjects::without_suffixes(std::string text) const {
  for (std::size_t at = 0; (at = text.find(suffix_)) != text.npos;) text.erase(at, suffix_.size());
  return text;
}

void StripeObjects::keep_extras(const impl::Payment& payment, std::string_view reference) {
  extras_.try_emplace(id_number(payment.id), json::parse(reference).as_object());
}

json::object StripeObjects::extras_of(const std::string& payment) const {
  const auto kept = extras_.find(id_number(payment));
  return kept == extras_.end() ? json::object() : kept->second;
}

std::string_view StripeObjects::currency_of(std::uint64_t payment) const {
  const auto kept = extras_.find(payment);
  return kept == extras_.end() ? "" : traces::keep(kept->second.at("currency").as_string());
}

std::string StripeObjects::payment_method_of(const impl::Payment& payment) const {
  json::object extras = extras_of(payment.id);
  const json::string* method = extras["payment_method"].if_string();
  return method == nullptr || payment.declined ? "" : std::string(*method);
}

impl::Instant StripeObjects::created(const std::string& id) {
  return created_.try_emplace(id, stage_.now()).first->second;
}

json::object StripeObjects::head(const std::string& id, std::string_view kind) {
  return {{"id", wire_id(id)},
          {"object", kind},
          {"created", created(id).time_since_epoch() / std::chrono::seconds(1)}};
}

json::object StripeObjects::intent(const impl::Payment& payment) {
  using impl::PaymentStatus;
  json::object intent = head(payment.id, "payment_intent");
  // A stray payment was not created through the API, so it has no extras to replace these.
  intent["currency"] = stray_currency_;
  intent["metadata"] = json::object{{"booking_id", std::to_string(number(payment.booking))}};
  for (const auto& extra : extras_of(payment.id)) intent[extra.key()] = extra.value();
  const bool has_method = !payment_method_of(payment).empty();
  const bool unconfirmed = has_method && payment.status == PaymentStatus::requires_payment_method;
  intent["status"] = unconfirmed ? "requires_confirmation" : stripe_name(payment.status);
  intent["amount"] = number(payment.amount);
  intent["amount_received"] =
      payment.status == PaymentStatus::succeeded ? number(payment.amount) : 0;
  intent["client_secret"] = wire_id(payment.id) + "_secret_" + suffix_;
  intent["last_payment_error"] = payment.declined ? json::value(card_error()) : json::value();
  intent["livemode"] = false;
  if (!has_method) intent["payment_method"] = nullptr;
  return intent;
}

json::object StripeObjects::refund(const impl::Refund& refund) {
  json::object object = head(refund.id, "refund");
  const json::value extras = json::parse(refund.reference);
  for (const auto& extra : extras.as_object()) object[extra.key()] = extra.value();
  object["payment_intent"] = wire_id(refund.payment);
  object["amount"] = number(refund.amount);
  object["currency"] = extras_of(refund.payment)["currency"];
  object["status"] = stripe_name(refund.status);
  if (refund.status == impl::RefundStatus::failed) object["failure_reason"] = "unknown";
  return object;
}

json::object StripeObjects::event(const impl::Webhook& webhook) {
  json::object event = head(webhook.id, "event");
  event["type"] = stripe_name(webhook.type);
  event["api_version"] = nullptr;
  event["livemode"] = false;
  event["pending_webhooks"] = 1;
  event["request"] = json::object{{"id", nullptr}, {"idempotency_key", nullptr}};
  event["data"].emplace_object()["object"] =
      webhook.refund.id.empty() ? intent(webhook.payment) : refund(webhook.refund);
  return event;
}

json::object StripeObjects::error(const impl::ProviderReply& reply) {
  json::object error{{"type", "invalid_request_error"}, {"message", message_for(reply)}};
  if (reply.status == 402) {
    error = card_error();
  } else {
    // Stripe gives these two as types, with no code.
    error[reply.error == "api_error" || reply.error == "idempotency_error" ? "type" : "code"] =
        reply.error;
  }
  if (!reply.payment.id.empty()) error["payment_intent"] = intent(reply.payment);
  return error;
}

}  // namespace lastseat::sim
