#include <boost/json/serialize.hpp>

#include "impl/wire/charge_limits.hpp"
#include "sim/provider/stripe/stripe_api.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using Operation = impl::ProviderCall::Operation;

// Parameters that are kept as they are given, and those that change nothing for a card.
constexpr std::string_view kept_of_payment =
    "description receipt_email payment_method customer statement_descriptor "
    "statement_descriptor_suffix transfer_group setup_future_usage";
constexpr std::string_view idle_in_payment =
    "payment_method_types automatic_payment_methods payment_method_options "
    "payment_method_configuration shipping return_url off_session use_stripe_sdk "
    "application_fee_amount transfer_data on_behalf_of";

std::int64_t amount_in(const StripeForm& form, std::string_view name) {
  return form.integer(name, 1, number(impl::live::largest_charge));
}

}  // namespace

// An id of our own length may be from the provider of an earlier sale.
void StripeApi::check_customer(const StripeForm& form) {
  const std::string id = form.text("customer");
  const bool is_earlier =
      id.size() == objects_.wire_id(id_text("cus_", 0)).size() && !objects_.named_in(id);
  if (!id.empty() && !is_earlier) existing(id, "customer");
}

boost::json::object StripeApi::payment_extras(const StripeForm& form) {
  check_customer(form);
  return form.members(kept_of_payment);
}

impl::ProviderCall StripeApi::payment_call(const StripeForm& form, std::int64_t amount) {
  impl::ProviderCall made{.operation = Operation::create_payment, .amount = impl::Money{amount}};
  made.manual_capture =
      form.one_of("capture_method", {"automatic", "automatic_async", "manual"}) == "manual";
  const std::string booking = form.text("metadata[booking_id]");
  if (account_.trusts_metadata && !booking.empty())
    made.booking = impl::BookingId{objects_.bookings.number_of(booking)};
  if (const auto card = cards_.find(form.text("payment_method")); card != cards_.end())
    made.booking = card->second.booking;
  return made;
}

Task<StripeApi::Reply> StripeApi::create_payment(const Call& call) {
  const StripeForm& form = call.form;
  form.allow_only({"amount currency metadata confirm capture_method confirmation_method",
                   kept_of_payment, idle_in_payment});
  form.one_of("confirmation_method", {"automatic", "manual"});
  impl::ProviderCall made = payment_call(form, amount_in(form, "amount"));
  made.idempotency_key = call.key;
  boost::json::object extras = payment_extras(form);
  extras["currency"] = form.currency_for("currency", number(made.amount));
  extras["amount"] = number(made.amount);
  form.update_metadata(extras);
  made.reference = boost::json::serialize(boost::json::object{{"pi", extras}});
  const std::string method = form.flag("confirm") ? form.required("payment_method") : "";

  const impl::ProviderReply created = co_await serve(std::move(made), call);
  if (!created.ok() || method.empty()) co_return render(created);
  const std::string& id = created.payment.id;
  impl::ProviderCall confirmation{Operation::confirm_payment, "confirmed on creation " + id, id};
  co_return co_await confirm(std::move(confirmation), method, call);
}

// Also for a payment's charge or session, whose reads meet the same faults.
Task<StripeApi::Reply> StripeApi::retrieve_payment(const Call& call) {
  call.form.allow_only({"client_secret"});
  Reply reply = co_await serve_and_render(about(Operation::retrieve_payment, call), call);
  if (reply.status == 200 && !call.id.starts_with("pi_")) reply.body = existing(call.id);
  co_return reply;
}

Task<StripeApi::Reply> StripeApi::update_payment(const Call& call) {
  const StripeForm& form = call.form;
  form.allow_only({"amount currency metadata", kept_of_payment, idle_in_payment});
  boost::json::object before = existing(call.id);
  boost::json::object changes = payment_extras(form);
  impl::ProviderCall made = about(Operation::update_payment, call);
  if (form.has("amount") || form.has("currency")) {
    const std::int64_t amount =
        form.has("amount") ? amount_in(form, "amount") : before["amount"].as_int64();
    made.amount = impl::Money{amount};
    changes["amount"] = amount;
    changes["currency"] = form.currency_for("currency", amount, before["currency"].as_string());
  }
  changes["metadata"] = before["metadata"];
  form.update_metadata(changes);
  const impl::ProviderReply reply = co_await serve(made, call);
  if (reply.ok() && !reply.replayed) {
    for (const auto& change : changes) objects_.kept(made.payment)[change.key()] = change.value();
  }
  co_return render(reply);
}

Task<StripeApi::Reply> StripeApi::confirm_payment(const Call& call) {
  call.form.allow_only(
      {"payment_method client_secret receipt_email setup_future_usage", idle_in_payment});
  return confirm(about(Operation::confirm_payment, call), call.form.text("payment_method"), call);
}

Task<StripeApi::Reply> StripeApi::confirm(impl::ProviderCall made, std::string method,
                                          const Call& call) {
  const impl::Payment* const payment = provider_.ledger().find(made.payment);
  if (method.empty() && payment != nullptr) method = objects_.payment_method_of(*payment);
  const auto card = cards_.find(method);
  if (card != cards_.end() && payment != nullptr) provider_.link(payment->id, card->second.booking);
  made.payment_method = card != cards_.end() ? card->second.test_card : method;
  const impl::ProviderReply reply = co_await serve(made, call);
  if (reply.status == 402) declined_.insert(method);
  if (reply.ok()) objects_.kept(made.payment)["payment_method"] = method;
  co_return render(reply);
}

// What a buyer does at Stripe: passing 3-D Secure, or filling in a Checkout Session.
Task<StripeApi::Reply> StripeApi::pay_on_page(const Call& call) {
  call.form.allow_only({"payment_method"});
  const std::string method = call.form.text("payment_method");
  return confirm(about(Operation::confirm_payment, call),
                 method.empty() ? std::string(impl::good_card) : method, call);
}

Task<StripeApi::Reply> StripeApi::capture_payment(const Call& call) {
  call.form.allow_only(
      {"amount_to_capture statement_descriptor statement_descriptor_suffix "
       "application_fee_amount"});
  impl::ProviderCall made = about(Operation::capture_payment, call);
  if (call.form.has("amount_to_capture"))
    made.amount = impl::Money{amount_in(call.form, "amount_to_capture")};
  return serve_and_render(std::move(made), call);
}

Task<StripeApi::Reply> StripeApi::cancel_payment(const Call& call) {
  call.form.allow_only({"cancellation_reason"});
  const std::string reason = call.form.one_of(
      "cancellation_reason", {"duplicate", "fraudulent", "requested_by_customer", "abandoned"});
  const impl::ProviderCall made = about(Operation::cancel_payment, call);
  if (objects_.has_session(made.payment) && existing(call.id)["status"] != "requires_capture") {
    throw StripeRefusal(400, "payment_intent_unexpected_state", "",
                        "This PaymentIntent is a Checkout Session's. Expire the session instead.");
  }
  const impl::ProviderReply reply = co_await serve(made, call);
  if (reply.ok() && !reason.empty()) objects_.kept(made.payment)["cancellation_reason"] = reason;
  co_return render(reply);
}

Task<StripeApi::Reply> StripeApi::create_refund(const Call& call) {
  const StripeForm& form = call.form;
  form.allow_only(
      {"payment_intent charge amount metadata reason refund_application_fee "
       "reverse_transfer"});
  const std::string id = form.required(form.has("charge") ? "charge" : "payment_intent");
  if (!id.starts_with(form.has("charge") ? "ch_" : "pi_"))
    throw StripeRefusal(404, "resource_missing", "", "There is no such object.");
  impl::ProviderCall made{Operation::create_refund, call.key,
                          with_prefix("pi_", objects_.ledger_id(id))};
  if (form.has("amount")) made.amount = impl::Money{amount_in(form, "amount")};
  form.one_of("reason", {"duplicate", "fraudulent", "requested_by_customer"});
  boost::json::object extras = form.members("reason");
  extras.emplace("reason", nullptr);
  form.update_metadata(extras);
  made.reference = boost::json::serialize(extras);
  return serve_and_render(std::move(made), call);
}

}  // namespace lastseat::sim
