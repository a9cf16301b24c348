#include <algorithm>

#include <boost/json/serialize.hpp>

#include "impl/ports/time_text.hpp"
#include "sim/provider/stripe/stripe_api.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

constexpr std::string_view kept_of_customer = "email name description phone";
constexpr std::string_view idle_in_customer = "address shipping preferred_locales payment_method";

bool passes_filters(boost::json::object& object, const StripeForm& form) {
  for (const auto& filter : form.members("payment_intent charge customer email status")) {
    if (object[filter.key()] != filter.value()) return false;
  }
  const std::int64_t created = object["created"].as_int64();
  const auto bound = [&](const char* name, std::int64_t otherwise) {
    return form.has(name) ? form.integer(name, 0, INT64_MAX) : otherwise;
  };
  return created >= bound("created[gte]", 0) && created > bound("created[gt]", -1) &&
         created <= bound("created[lte]", INT64_MAX) && created < bound("created[lt]", INT64_MAX) &&
         created == bound("created", created);
}

}  // namespace

Task<StripeApi::Reply> StripeApi::retrieve(const Call& call) {
  call.form.allow_only({});
  co_return Reply{200, existing(call.id)};
}

Task<StripeApi::Reply> StripeApi::update(const Call& call) {
  const bool is_customer = call.id.starts_with("cus_");
  const std::string_view names = is_customer                  ? kept_of_customer
                                 : call.id.starts_with("ch_") ? "description receipt_email"
                                                              : "";
  call.form.allow_only({"metadata", names, is_customer ? idle_in_customer : ""});
  boost::json::object changes = call.form.members(names);
  changes["metadata"] = existing(call.id)["metadata"];
  call.form.update_metadata(changes);
  for (const auto& change : changes)
    objects_.kept(objects_.ledger_id(call.id))[change.key()] = change.value();
  co_return Reply{200, existing(call.id)};
}

Task<StripeApi::Reply> StripeApi::create_customer(const Call& call) {
  call.form.allow_only({"metadata", kept_of_customer, idle_in_customer});
  boost::json::object customer = call.form.members(kept_of_customer);
  call.form.update_metadata(customer);
  const std::string id = id_text("cus_", traces::hash_of(++customers_));
  objects_.kept(id).insert(customer.begin(), customer.end());
  co_return Reply{200, existing(objects_.wire_id(id))};
}

Task<StripeApi::Reply> StripeApi::list(const Call& call) {
  const StripeForm& form = call.form;
  const std::string& prefix = call.id;
  form.allow_only({"limit starting_after created", prefix == "cus_"  ? "email"
                                                   : prefix == "re_" ? "payment_intent charge"
                                                   : prefix == "pi_" ? "customer"
                                                   : prefix == "ch_"
                                                       ? "customer payment_intent"
                                                       : "customer payment_intent status"});
  const std::size_t limit = form.has("limit") ? form.integer("limit", 1, 100) : 10;
  const std::string payment = form.text(form.has("charge") ? "charge" : "payment_intent");
  if (prefix == "re_" && !payment.empty()) {
    impl::ProviderCall made{.operation = impl::ProviderCall::Operation::list_refunds,
                            .payment = with_prefix("pi_", objects_.ledger_id(payment))};
    const impl::ProviderReply reply = co_await serve(std::move(made), call);
    if (!reply.ok()) co_return render(reply);
  }
  std::string after = form.text("starting_after");
  if (!after.empty()) existing(after, "starting_after");
  boost::json::array data;
  for (boost::json::object& object : objects_.all(prefix)) {
    if (after.empty() && passes_filters(object, form)) data.push_back(object);
    if (object["id"].as_string() == after) after.clear();
  }
  const bool has_more = data.size() > limit;
  if (has_more) data.resize(limit);
  const std::string_view url = prefix == "cus_"  ? "/v1/customers"
                               : prefix == "re_" ? "/v1/refunds"
                               : prefix == "pi_" ? "/v1/payment_intents"
                               : prefix == "ch_" ? "/v1/charges"
                                                 : "/v1/checkout/sessions";
  co_return Reply{200, list_of(std::move(data), url, has_more)};
}

// As docs/audit.md has it. A payment that names no booking is a booking of its own.
Task<StripeApi::Reply> StripeApi::export_history(const Call& call) {
  call.form.allow_only({"booking"});
  const std::string key = call.form.has("booking") ? call.form.text("booking") : "booking_id";
  std::string lines;
  for (const auto& [time, news, payment, refund] : provider_.movements()) {
    using Type = impl::Webhook::Type;
    const std::map<Type, const char*> kinds = {
        {Type::payment_authorized, "authorized"}, {Type::payment_succeeded, "charged"},
        {Type::payment_failed, "declined"},       {Type::payment_canceled, "payment-canceled"},
        {Type::refund_created, "refunded"},       {Type::refund_failed, "refund-failed"}};
    const bool in_session = objects_.has_session(payment.id);
    boost::json::object intent = objects_.intent(payment);
    boost::json::object metadata = intent["metadata"].as_object();
    if (in_session && !metadata.contains(key))
      metadata = objects_.session(payment)["metadata"].as_object();
    boost::json::object line{{"time", impl::format_rfc3339(time)},
                             {"kind", kinds.at(news)},
                             {"booking", metadata.contains(key) ? metadata[key] : intent["id"]},
                             {"payment", intent["id"]},
                             {"amount", number(refund.id.empty() ? payment.amount : refund.amount)},
                             {"currency", intent["currency"]}};
    if (!refund.id.empty()) line["refund"] = objects_.wire_id(refund.id);
    (lines += boost::json::serialize(line)) += '\n';
  }
  co_return Reply{200, {{"lines", lines}}};
}

}  // namespace lastseat::sim
