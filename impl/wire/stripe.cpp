#include "impl/wire/stripe.hpp"

#include <string>

#include "impl/http/url.hpp"
#include "impl/wire/bad_message.hpp"
#include "impl/wire/json_fields.hpp"
#include "impl/wire/names.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace {

using Operation = ProviderCall::Operation;

// Every state in which the buyer has yet to act is one state to us: unpaid, and open to cancel.
constexpr WireNames<PaymentStatus, 7> payment_statuses{{{
    {"requires_payment_method", PaymentStatus::requires_payment_method},
    {"requires_confirmation", PaymentStatus::requires_payment_method},
    {"requires_action", PaymentStatus::requires_payment_method},
    {"processing", PaymentStatus::processing},
    {"requires_capture", PaymentStatus::processing},
    {"succeeded", PaymentStatus::succeeded},
    {"canceled", PaymentStatus::canceled},
}}};

constexpr WireNames<RefundStatus, 5> refund_statuses{{{
    {"pending", RefundStatus::pending},
    {"requires_action", RefundStatus::pending},
    {"succeeded", RefundStatus::succeeded},
    {"failed", RefundStatus::failed},
    {"canceled", RefundStatus::failed},
}}};

constexpr WireNames<Webhook::Type, 7> webhook_types{{{
    {"payment_intent.succeeded", Webhook::Type::payment_succeeded},
    {"payment_intent.payment_failed", Webhook::Type::payment_failed},
    {"payment_intent.canceled", Webhook::Type::payment_canceled},
    {"refund.created", Webhook::Type::refund_created},
    {"refund.failed", Webhook::Type::refund_failed},
    {"charge.dispute.created", Webhook::Type::dispute_created},
    {"payment_intent.amount_capturable_updated", Webhook::Type::payment_authorized},
}}};

std::string metadata_of(const JsonFields& object, std::string_view key) {
  return object.has("metadata") ? object.object("metadata").text_or_empty(key) : "";
}

BookingId booking_of(const JsonFields& object) {
  return BookingId{parse_digits(metadata_of(object, "booking_id")).value_or(0)};
}

Payment decode_payment(const JsonFields& intent) {
  return {.id = intent.text("id"),
          .booking = booking_of(intent),
          .amount = Money{intent.integer("amount")},
          .status = payment_statuses.at(intent.text("status")),
          .declined = intent.has("last_payment_error"),
          .client_secret = intent.text_or_empty("client_secret"),
          .currency = intent.text_or_empty("currency"),
          .needs_action = intent.text("status") == requires_action,
          .reference = metadata_of(intent, "reference"),
          .manual_capture = intent.text_or_empty("capture_method") == "manual" &&
                            intent.text("status") != "processing"};
}

Refund decode_refund(const JsonFields& refund) {
  return {.id = refund.text("id"),
          .payment = refund.text_or_empty("payment_intent"),
          .booking = booking_of(refund),
          .reference = metadata_of(refund, "reference"),
          .amount = Money{refund.integer("amount")},
          .status = refund_statuses.at(refund.text("status"))};
}

// A gateway's error page is not Stripe's JSON, yet its status still counts.
void decode_error(std::string_view body, ProviderReply& reply) {
  try {
    const boost::json::object object = parse_json_object(body);
    const JsonFields error = JsonFields(object).object("error");
    reply.error = error.has("code") ? error.text("code") : error.text("type");
    if (error.has("payment_intent")) reply.payment = decode_payment(error.object("payment_intent"));
  } catch (const BadMessage&) {
    if (reply.error.empty()) reply.error = "api_error";
  }
}

void add_form_field(std::string& form, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (!form.empty()) form += '&';
  form += percent_encode(name) + "=" + percent_encode(value);
}

template <class Id>
std::string unless_zero(Id id) {
  return id == Id{} ? "" : std::to_string(number(id));
}

}  // namespace

std::string_view stripe_name(PaymentStatus status) { return payment_statuses.name(status); }
std::string_view stripe_name(RefundStatus status) { return refund_statuses.name(status); }
std::string_view stripe_name(Webhook::Type type) { return webhook_types.name(type); }
PaymentStatus payment_status_named(std::string_view name) { return payment_statuses.at(name); }

HttpRequest encode_call(const ProviderCall& call, std::string_view currency,
                        std::string_view after) {
  const std::string intent = "/v1/payment_intents/" + percent_encode(call.payment);
  HttpRequest request{.method = "POST"};
  std::string& form = request.body;
  switch (call.operation) {
    case Operation::retrieve_payment: return {.method = "GET", .target = intent};
    case Operation::list_refunds:
      add_form_field(form, "payment_intent", call.payment);
      add_form_field(form, "limit", "100");
      add_form_field(form, "starting_after", after);
      return {.method = "GET", .target = "/v1/refunds?" + form};
    case Operation::create_payment:
      request.target = "/v1/payment_intents";
      add_form_field(form, "amount", std::to_string(number(call.amount)));
      add_form_field(form, "currency", currency);
      add_form_field(form, "metadata[booking_id]", unless_zero(call.booking));
      add_form_field(form, "metadata[reference]", call.reference);
      // A card settles at once. A bank debit would take days, long after the hold has ended.
      add_form_field(form, "payment_method_types[0]", "card");
      if (call.manual_capture) add_form_field(form, "capture_method", "manual");
      break;
    case Operation::confirm_payment:
      request.target = intent + "/confirm";
      add_form_field(form, "payment_method", call.payment_method);
      break;
    case Operation::cancel_payment: request.target = intent + "/cancel"; break;
    case Operation::update_payment:
    case Operation::capture_payment:
      request.target = call.operation == Operation::update_payment ? intent : intent + "/capture";
      add_form_field(form, request.target == intent ? "amount" : "amount_to_capture",
                     unless_zero(call.amount));
      break;
    case Operation::create_refund:
      request.target = "/v1/refunds";
      add_form_field(form, "payment_intent", call.payment);
      add_form_field(form, "amount", unless_zero(call.amount));
      add_form_field(form, "metadata[booking_id]", unless_zero(call.booking));
      add_form_field(form, "metadata[reference]", call.reference);
      break;
  }
  request.headers.add("Content-Type", "application/x-www-form-urlencoded");
  if (!call.idempotency_key.empty()) request.headers.add("Idempotency-Key", call.idempotency_key);
  return request;
}

ReplyPage decode_reply(Operation operation, const HttpResponse& response) {
  ReplyPage page;
  ProviderReply& reply = page.reply;
  reply.status = response.status;
  reply.replayed = response.headers.get("Idempotent-Replayed") == "true";
  if (!reply.ok()) {
    if (reply.status != 0) decode_error(response.body, reply);
    return page;
  }
  const boost::json::object object = parse_json_object(response.body);
  const JsonFields fields(object);
  if (operation == Operation::list_refunds) {
    for (const auto& refund : fields.list("data")) {
      reply.refunds.push_back(decode_refund({refund, "data"}));
    }
    page.has_more = fields.boolean("has_more") && !reply.refunds.empty();
  } else if (operation == Operation::create_refund) {
    reply.refunds.push_back(decode_refund(fields));
  } else {
    reply.payment = decode_payment(fields);
  }
  return page;
}

std::optional<Webhook> decode_webhook(std::string_view body) {
  const boost::json::object object = parse_json_object(body);
  const JsonFields event(object);
  const std::optional<Webhook::Type> type = webhook_types.find(event.text("type"));
  if (!type) return std::nullopt;
  const JsonFields subject = event.object("data").object("object");

  // A dispute, or a refund made in the dashboard, has no metadata and names only its payment.
  Webhook webhook{.id = event.text("id"), .type = *type};
  if (type == Webhook::Type::dispute_created) {
    webhook.refund = {.id = subject.text("id"),
                      .payment = subject.text_or_empty("payment_intent"),
                      .amount = Money{subject.integer("amount")}};
  } else if (type == Webhook::Type::refund_created || type == Webhook::Type::refund_failed) {
    webhook.refund = decode_refund(subject);
  } else if (booking_of(subject) != BookingId{}) {
    webhook.payment = decode_payment(subject);
  }
  if (webhook.payment.id.empty() && webhook.refund.payment.empty()) return std::nullopt;
  return webhook;
}

}  // namespace lastseat::impl::live
