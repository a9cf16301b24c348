#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "impl/wire/charge_limits.hpp"
#include "sim/provider/stripe/stripe_api.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kept_of_session =
    "mode success_url cancel_url return_url client_reference_id customer customer_email ui_mode "
    "locale";
constexpr std::string_view idle_in_session =
    "payment_method_types payment_method_options payment_method_configuration submit_type "
    "customer_creation billing_address_collection allow_promotion_codes custom_text "
    "phone_number_collection invoice_creation redirect_on_completion";

// Each has its quantity, currency and amount_total.
boost::json::array line_items_in(const StripeForm& form, const StripeApi::Account& account) {
  const std::int64_t most = number(impl::live::largest_charge);
  boost::json::array items;
  for (StripeForm item = form.part("line_items[0]"); items.empty() || !item.empty();
       item = form.part(fmt::format("line_items[{}]", items.size()))) {
    item.allow_only({"price price_data quantity"});
    const std::int64_t quantity = item.integer("quantity", 1, 999'999);
    const bool listed = item.has("price");
    const std::int64_t price =
        listed ? account.price : item.integer("price_data[unit_amount]", 0, most);
    items.push_back(boost::json::object{
        {"object", "item"},
        {"description", item.text("price_data[product_data][name]")},
        {"quantity", quantity},
        {"currency", listed ? account.currency : item.currency_for("price_data[currency]", most)},
        {"amount_total", price * quantity}});
  }
  return items;
}

}  // namespace

Task<StripeApi::Reply> StripeApi::create_session(const Call& call) {
  const StripeForm& form = call.form;
  form.allow_only(
      {"line_items metadata expires_at payment_intent_data", kept_of_session, idle_in_session});
  if (form.required("mode") != "payment")
    throw StripeRefusal(400, "", "mode", "lastseat's provider supports only mode=payment.", true);
  check_customer(form);
  const boost::json::array items = line_items_in(form, account_);
  std::int64_t total = 0;
  for (const boost::json::value& item : items) total += item.at("amount_total").as_int64();
  const std::string currency =
      form.currency_for("currency", total, items.front().at("currency").as_string());

  boost::json::object session = form.members(kept_of_session);
  for (const char* name : {"client_reference_id", "customer", "customer_email"})
    session.emplace(name, nullptr);
  form.update_metadata(session);
  session["line_items"] = items;
  session["amount_total"] = session["amount_subtotal"] = total;
  session["currency"] = currency;
  const std::int64_t now = provider_.stage().now().time_since_epoch() / 1s;
  // A few seconds are allowed for the call's way here.
  const std::int64_t expires_at = form.has("expires_at")
                                      ? form.integer("expires_at", now + 1795, now + 24h / 1s)
                                      : now + 24h / 1s;
  const StripeForm of_payment = form.part("payment_intent_data");
  boost::json::object payment = payment_extras(of_payment);
  of_payment.update_metadata(payment);
  payment["currency"] = currency;
  payment["customer"] = session["customer"];

  impl::ProviderCall made = payment_call(of_payment, total);
  made.idempotency_key = call.key;
  made.reference = boost::json::serialize(boost::json::object{{"cs", session}, {"pi", payment}});
  const impl::ProviderReply created = co_await serve(std::move(made), call);
  if (!created.ok()) co_return render(created);
  const std::string& id = created.payment.id;
  if (objects_.kept(with_prefix("cs_", id)).emplace("expires_at", expires_at).second) {
    provider_.stage().spawn((Name() / "session")[id_number(id)], 0,
                            expire_in_time(id, Instant(expires_at * 1s)));
  }
  co_return Reply{200, objects_.session(created.payment), created.replayed};
}

Task<void> StripeApi::expire_in_time(std::string payment, Instant deadline) {
  co_await provider_.stage().sleep(deadline - provider_.stage().now());
  provider_.expire(payment);
}

Task<StripeApi::Reply> StripeApi::expire_session(const Call& call) {
  call.form.allow_only({});
  if (existing(call.id)["status"] == "complete")
    throw StripeRefusal(400, "", "", "Only an open Checkout Session can be expired.");
  Reply reply =
      co_await serve_and_render(about(impl::ProviderCall::Operation::cancel_payment, call), call);
  if (reply.status == 200) reply.body = existing(call.id);
  co_return reply;
}

Task<StripeApi::Reply> StripeApi::list_line_items(const Call& call) {
  call.form.allow_only({"limit"});
  boost::json::value session = existing(call.id);
  objects_.expand(session, "line_items");
  co_return Reply{200, session.at("line_items").as_object()};
}

}  // namespace lastseat::sim
