#include "sim/provider/stripe/stripe_objects.hpp"

#include <algorithm>
#include <ranges>

#include <boost/json/parse.hpp>

#include "impl/wire/secrets.hpp"
#include "sim/provider/stripe/stripe_form.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {

namespace json = boost::json;
using impl::PaymentStatus;
using impl::live::stripe_name;

namespace {

json::object card_error() {
  return {{"type", "card_error"},
          {"code", "card_declined"},
          {"decline_code", "generic_decline"},
          {"message", "Your card was declined."}};
}

json::object card_details() {
  return {{"type", "card"},
          {"card", {{"brand", "visa"}, {"last4", "4242"}, {"exp_month", 12}, {"exp_year", 2099}}}};
}

std::string_view message_for(const impl::ProviderReply& reply) {
  static const std::map<std::string_view, std::string_view> messages{
      {"amount_too_large", "The amount is more than is left of the charge."},
      {"api_error", "The provider failed, and may or may not have acted."},
      {"charge_already_refunded", "The charge has been refunded in full."},
      {"idempotency_error", "This idempotency key was first used with other parameters."},
      {"idempotency_key_in_use", "Another request with this idempotency key is under way."},
      {"parameter_missing", "The parameter payment_method is missing."},
      {"payment_intent_unexpected_state", "The PaymentIntent's status does not allow this."},
      {"rate_limit", "Too many requests."},
  };
  if (const auto known = messages.find(reply.error); known != messages.end()) return known->second;
  if (reply.error != "resource_missing") return "The request is not valid.";
  return reply.status == 404 ? "There is no such PaymentIntent."
                             : "The payment method must be pm_card_visa, pm_card_chargeDeclined or "
                               "pm_card_threeDSecure2Required.";
}

bool has_charge(const impl::Payment& payment) {
  return payment.status == PaymentStatus::succeeded || payment.status == PaymentStatus::processing;
}

void add_missing(json::object& object, const json::object& members) {
  for (const auto& member : members) object.emplace(member.key(), member.value());
}

}  // namespace

json::object list_of(json::array data, std::string_view url, bool has_more) {
  return {{"object", "list"}, {"data", std::move(data)}, {"has_more", has_more}, {"url", url}};
}

StripeObjects::StripeObjects(PaymentProvider& provider, std::string currency)
    : provider_(provider), suffix_(impl::live::random_hex(6)), currency_(std::move(currency)) {}

std::string StripeObjects::ledger_id(std::string_view wire_id) const {
  if (!wire_id.ends_with(suffix_)) return "foreign_" + std::string(wire_id);
  return std::string(wire_id.substr(0, wire_id.size() - suffix_.size()));
}

std::string StripeObjects::without_suffixes(std::string text) const {
  for (std::size_t at = 0; (at = text.find(suffix_)) != text.npos;) text.erase(at, suffix_.size());
  return text;
}

const impl::Payment* StripeObjects::payment_named_in(std::string_view text) const {
  const std::size_t digits = id_text("", 0).size();
  for (std::size_t at = text.find(suffix_, digits); at != text.npos;
       at = text.find(suffix_, at + 1)) {
    const std::string id = "pi_" + std::string(text.substr(at - digits, digits));
    if (const impl::Payment* payment = provider_.ledger().find(id)) return payment;
  }
  return nullptr;
}

// A call's extras travel through the ledger as JSON in `reference`, since a call that gets no
// answer may still have made its object.
json::object& StripeObjects::kept(const std::string& id) {
  const auto [entry, is_new] = kept_.try_emplace(id);
  if (!is_new) return entry->second;
  ids_.push_back(id);
  const impl::Payment* payment = provider_.ledger().find(with_prefix("pi_", id));
  if (payment != nullptr && !payment->reference.empty()) {
    const json::value extras = json::parse(payment->reference);
    if (const json::value* own = extras.as_object().if_contains(id.substr(0, 2)))
      entry->second = own->as_object();
  }
  entry->second["created"] = provider_.stage().now().time_since_epoch() / std::chrono::seconds(1);
  return entry->second;
}

bool StripeObjects::has_session(const std::string& payment) const {
  const impl::Payment* known = provider_.ledger().find(payment);
  return kept_.contains(with_prefix("cs_", payment)) ||
         (known != nullptr && known->reference.starts_with(R"({"cs")"));
}

std::string_view StripeObjects::currency_of(std::uint64_t payment) {
  for (const std::string& id : provider_.ledger().ids()) {
    if (id_number(id) == payment && kept(id).contains("currency"))
      return traces::keep(kept(id).at("currency").as_string());
  }
  return "";
}

std::string StripeObjects::payment_method_of(const impl::Payment& payment) {
  const json::string* method = kept(payment.id)["payment_method"].if_string();
  return method == nullptr || payment.declined ? "" : std::string(*method);
}

json::object StripeObjects::head(const std::string& id, std::string_view kind) {
  json::object object{{"id", wire_id(id)}, {"object", kind}, {"livemode", false}};
  add_missing(object, kept(id));
  return object;
}

json::object StripeObjects::intent(const impl::Payment& payment) {
  json::object intent = head(payment.id, "payment_intent");
  add_missing(intent, {{"currency", currency_},
                       {"metadata", json::object()},
                       {"customer", nullptr},
                       {"description", nullptr},
                       {"receipt_email", nullptr},
                       {"cancellation_reason", nullptr},
                       {"payment_method_types", json::array{"card"}},
                       {"amount", number(payment.amount)}});
  const bool has_method = !payment_method_of(payment).empty();
  const bool unpaid = payment.status == PaymentStatus::requires_payment_method;
  const bool capturable = payment.manual_capture && payment.status == PaymentStatus::processing;
  intent["status"] = payment.needs_action   ? impl::live::requires_action
                     : unpaid && has_method ? "requires_confirmation"
                     : capturable           ? "requires_capture"
                                            : stripe_name(payment.status);
  const std::int64_t amount = number(payment.amount);
  intent["amount_received"] = payment.status == PaymentStatus::succeeded ? amount : 0;
  intent["amount_capturable"] = capturable ? amount : 0;
  intent["capture_method"] = payment.manual_capture ? "manual" : "automatic";
  intent["client_secret"] = wire_id(payment.id) + "_secret_" + suffix_;
  intent["last_payment_error"] = payment.declined ? json::value(card_error()) : json::value();
  intent["next_action"] = intent["latest_charge"] = nullptr;
  if (!has_method) intent["payment_method"] = nullptr;
  if (has_charge(payment)) intent["latest_charge"] = wire_id(with_prefix("ch_", payment.id));
  if (payment.needs_action) {
    intent["next_action"] = {{"type", "redirect_to_url"},
                             {"redirect_to_url", json::object{{"url", page_of(payment.id)}}}};
  }
  if (api_version < "2022-11-15") {
    intent["charges"] = list_of(
        has_charge(payment) ? json::array(1, charge(payment)) : json::array(), "/v1/charges");
  }
  return intent;
}

json::object StripeObjects::charge(const impl::Payment& payment) {
  json::object charge = head(with_prefix("ch_", payment.id), "charge");
  for (const char* shared : {"metadata", "customer", "description", "payment_method"})
    charge.emplace(shared, json::object(kept(payment.id))[shared]);
  std::int64_t refunded = 0;
  for (const impl::Refund& each : provider_.ledger().refunds()) {
    if (each.payment == payment.id && each.status != impl::RefundStatus::failed)
      refunded += number(each.amount);
  }
  const bool captured = payment.status == PaymentStatus::succeeded;
  const bool paid = captured || payment.manual_capture;
  const std::string_view currency = currency_of(id_number(payment.id));
  add_missing(charge, {{"payment_intent", wire_id(payment.id)},
                       {"amount", number(payment.amount)},
                       {"amount_captured", captured ? number(payment.amount) : 0},
                       {"amount_refunded", refunded},
                       {"currency", currency.empty() ? currency_ : currency},
                       {"captured", captured},
                       {"paid", paid},
                       {"refunded", refunded == number(payment.amount)},
                       {"status", paid ? "succeeded" : "pending"},
                       {"billing_details", json::object()},
                       {"payment_method_details", card_details()},
                       {"balance_transaction", nullptr}});
  if (captured) charge["balance_transaction"] = wire_id(with_prefix("txn_", payment.id));
  return charge;
}

json::object StripeObjects::session(const impl::Payment& payment) {
  const std::string id = with_prefix("cs_", payment.id);
  json::object session = head(id, "checkout.session");
  const bool open = payment.status == PaymentStatus::requires_payment_method;
  const bool tried = has_charge(payment) || payment.declined || payment.needs_action;
  session["status"] = open ? "open" : has_charge(payment) ? "complete" : "expired";
  session["payment_status"] = payment.status == PaymentStatus::succeeded ? "paid" : "unpaid";
  session["payment_intent"] = tried ? json::value(wire_id(payment.id)) : json::value();
  session["url"] = open ? json::value(page_of(id)) : json::value();
  session["client_secret"] = wire_id(id) + "_secret_" + suffix_;
  session["customer_details"] = json::object{{"email", session.at("customer_email")}};
  session.erase("line_items");
  return session;
}

json::object StripeObjects::refund(const impl::Refund& refund) {
  json::object object = head(refund.id, "refund");
  add_missing(object, json::parse(refund.reference).as_object());
  object["payment_intent"] = wire_id(refund.payment);
  object["charge"] = wire_id(with_prefix("ch_", refund.payment));
  object["amount"] = number(refund.amount);
  object["currency"] = currency_of(id_number(refund.payment));
  object["status"] = stripe_name(refund.status);
  if (refund.status == impl::RefundStatus::failed) object["failure_reason"] = "unknown";
  return object;
}

json::object StripeObjects::find(std::string_view wire_id) {
  const std::string id = ledger_id(wire_id);
  const std::string_view prefix = std::string_view(id).substr(0, id.find('_'));
  if (wire_id.starts_with("pm_")) {
    json::object method = card_details();
    add_missing(method, {{"id", wire_id}, {"object", "payment_method"}});
    return method;
  }
  if (prefix == "cus" || prefix == "evt")
    return kept_.contains(id) ? head(id, prefix == "cus" ? "customer" : "event") : json::object();
  for (const impl::Refund& each : provider_.ledger().refunds()) {
    if (each.id == id) return refund(each);
  }
  const impl::Payment* payment = provider_.ledger().find(with_prefix("pi_", id));
  if (payment == nullptr) return {};
  if (prefix == "pi") return intent(*payment);
  if (prefix == "cs" && has_session(payment->id)) return session(*payment);
  if (prefix == "ch" && has_charge(*payment)) return charge(*payment);
  if (prefix != "txn" || payment->status != PaymentStatus::succeeded) return {};
  json::object entry = head(id, "balance_transaction");
  add_missing(entry, {{"amount", number(payment->amount)},
                      {"net", number(payment->amount)},
                      {"fee", 0},
                      {"fee_details", json::array()},
                      {"currency", currency_of(id_number(payment->id))}});
  return entry;
}

std::vector<json::object> StripeObjects::all(std::string_view prefix) {
  const bool is_view = prefix == "ch_" || prefix == "cs_";
  const std::vector<std::string> ids = ids_;
  std::vector<json::object> objects;
  for (const std::string& id : std::views::reverse(ids)) {
    if (!id.starts_with(is_view ? "pi_" : prefix)) continue;
    json::object object = find(wire_id(with_prefix(prefix, id)));
    if (!object.empty()) objects.push_back(std::move(object));
  }
  return objects;
}

void StripeObjects::expand(json::value& value, std::string_view path) {
  if (json::array* items = value.if_array()) {
    for (json::value& item : *items) expand(item, path);
    return;
  }
  if (value.is_string()) {
    if (json::object found = find(value.get_string()); !found.empty()) value = std::move(found);
  }
  if (path.empty() || value.is_null()) return;
  const std::string_view name = path.substr(0, path.find('.'));
  json::object* const object = value.if_object();
  const std::string id =
      object != nullptr && object->contains("id") ? ledger_id(object->at("id").as_string()) : "";
  if (name == "line_items" && id.starts_with("cs_"))
    (*object)[name] = list_of(kept(id).at(name).as_array(), "/v1/checkout/sessions");
  if (name == "refunds" && id.starts_with("ch_")) {
    json::array refunds;
    for (json::object& each : all("re_")) {
      if (each.at("charge") == object->at("id")) refunds.push_back(std::move(each));
    }
    (*object)[name] = list_of(std::move(refunds), "/v1/refunds");
  }
  if (object == nullptr || !object->contains(name))
    throw StripeRefusal(400, "", "expand",
                        "This property cannot be expanded: " + std::string(name));
  expand(object->at(name), path.substr(std::min(name.size() + 1, path.size())));
}

std::vector<json::object> StripeObjects::events(const impl::Webhook& webhook) {
  using Type = impl::Webhook::Type;
  const impl::Payment& payment = webhook.payment;
  std::vector<json::object> events;
  const auto add = [&](std::string_view type, json::object subject) {
    const std::string id = id_text("evt_", traces::mix(id_number(webhook.id), events.size()));
    // An event is a snapshot, and each delivery has the same. Stripe knows nothing of a forgery.
    add_missing(kept(id), {{"type", type},
                           {"api_version", api_version},
                           {"pending_webhooks", 1},
                           {"request", {{"id", nullptr}, {"idempotency_key", nullptr}}},
                           {"data", json::object{{"object", std::move(subject)}}}});
    events.push_back(head(id, "event"));
    if (webhook.forged) kept_.erase(id);
  };
  const impl::Payment* const known = provider_.ledger().find(payment.id);
  if (known == nullptr || provider_.ledger().is_foreign(payment.id))
    disguise(payment, webhook.forged);
  const bool in_session = has_session(payment.id);
  const bool goes_through =
      webhook.type == (payment.manual_capture ? Type::payment_authorized : Type::payment_succeeded);
  if (in_session && goes_through) add("checkout.session.completed", session(payment));
  if (in_session && webhook.type == Type::payment_canceled)
    add("checkout.session.expired", session(payment));
  add(name_of(webhook.type), webhook.refund.id.empty() ? intent(payment) : refund(webhook.refund));
  if (goes_through) add("charge.succeeded", charge(payment));
  if (webhook.type == Type::payment_succeeded && payment.manual_capture)
    add("charge.captured", charge(payment));
  if (webhook.type == Type::refund_created) add("charge.refunded", charge(payment));
  return events;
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
