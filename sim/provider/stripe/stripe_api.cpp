#include "sim/provider/stripe/stripe_api.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include <boost/json/serialize.hpp>

#include "impl/wire/json_fields.hpp"
#include "impl/wire/secrets.hpp"
#include "impl/wire/text.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {

namespace json = boost::json;
using impl::ProviderCall;
using impl::ProviderReply;
using impl::live::HttpRequest;
using impl::live::HttpResponse;
using impl::live::json_response;

namespace {

using Operation = ProviderCall::Operation;

constexpr std::int64_t largest_amount = 99'999'999;

void check_api_key(const HttpRequest& request) {
  const std::string_view given = request.headers.get("Authorization");
  if (!given.starts_with("Bearer ") && !given.starts_with("Basic ")) {
    throw StripeRefusal(401, "", "",
                        "Send any test key, as in \"Authorization: Bearer sk_test_x\".");
  }
  if (given.find("_live_") != std::string_view::npos) {
    throw StripeRefusal(401, "", "", "That is a live key, and this is lastseat's test provider.");
  }
}

impl::BookingId booking_in(const StripeForm& form) {
  return impl::BookingId{impl::live::parse_digits(form.text("metadata[booking_id]")).value_or(0)};
}

json::value text_or_null(const StripeForm& form, std::string_view name) {
  const std::string text = form.text(name);
  return text.empty() ? json::value() : json::value(text);
}

std::string currency_in(const StripeForm& form) {
  std::string currency = form.required("currency");
  for (char& letter : currency)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (currency.size() != 3 ||
      currency.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos) {
    throw StripeRefusal(400, "parameter_invalid_string", "currency",
                        "The currency must be three letters.");
  }
  return currency;
}

ProviderCall refund_call(ProviderCall call, const StripeForm& form) {
  call.operation = Operation::create_refund;
  call.booking = booking_in(form);
  if (form.has("amount")) call.amount = impl::Money{form.integer("amount", 1, largest_amount)};
  call.reference = json::serialize(
      json::object{{"metadata", form.metadata()}, {"reason", text_or_null(form, "reason")}});
  return call;
}

}  // namespace

Task<HttpResponse> StripeApi::answer(HttpRequest request, Caller caller) {
  try {
    check_api_key(request);
    const StripeForm form(request.query(), request.body);
    co_return co_await route(request, form, caller);
  } catch (const StripeRefusal& refusal) {
    json::object error{{"type", "invalid_request_error"}, {"message", refusal.what()}};
    if (!refusal.code.empty()) error["code"] = refusal.code;
    if (!refusal.param.empty()) error["param"] = refusal.param;
    co_return json_response(refusal.status, {{"error", error}});
  }
}

Task<HttpResponse> StripeApi::route(const HttpRequest& request, const StripeForm& form,
                                    const Caller& caller) {
  constexpr std::string_view intents = "/v1/payment_intents/";
  std::string shape = request.method + " " + std::string(request.path());
  ProviderCall call{.idempotency_key = std::string(request.headers.get("Idempotency-Key"))};
  if (request.path().starts_with(intents)) {
    const std::string_view rest = request.path().substr(intents.size());
    const std::string_view id = rest.substr(0, rest.find('/'));
    call.payment = objects_.ledger_id(id);
    shape.replace(shape.size() - rest.size(), id.size(), "ID");
  }

  if (shape == "POST /v1/payment_intents") return create_payment(std::move(call), form, caller);
  if (shape == "GET /v1/refunds") return list_refunds(form, caller);
  if (shape == "GET /v1/payment_intents/ID") {
    form.allow_only({"client_secret"});
    call.operation = Operation::retrieve_payment;
  } else if (shape == "POST /v1/payment_intents/ID/confirm") {
    form.allow_only({"payment_method", "client_secret", "return_url"});
    call.operation = Operation::confirm_payment;
    call.payment_method = form.text("payment_method");
    const impl::Payment* const payment = provider_.ledger().find(call.payment);
    if (call.payment_method.empty() && payment != nullptr) {
      call.payment_method = objects_.payment_method_of(*payment);
    }
  } else if (shape == "POST /v1/payment_intents/ID/cancel") {
    form.allow_only({"cancellation_reason"});
    call.operation = Operation::cancel_payment;
  } else if (shape == "POST /v1/refunds") {
    form.allow_only({"payment_intent", "amount", "metadata", "reason"});
    call.payment = objects_.ledger_id(form.required("payment_intent"));
    call = refund_call(std::move(call), form);
  } else {
    throw StripeRefusal(404, "", "",
                        "lastseat's provider can only create, retrieve, confirm and cancel a "
                        "PaymentIntent, and create and list refunds.");
  }
  return serve_and_render(std::move(call), caller);
}

Task<HttpResponse> StripeApi::create_payment(ProviderCall call, const StripeForm& form,
                                             const Caller& caller) {
  form.allow_only({"amount", "currency", "metadata", "description", "receipt_email",
                   "payment_method", "confirm", "return_url", "payment_method_types",
                   "automatic_payment_methods"});
  call.operation = Operation::create_payment;
  call.booking = booking_in(form);
  call.amount = impl::Money{form.integer("amount", 1, largest_amount)};
  json::object extras{{"currency", currency_in(form)}, {"metadata", form.metadata()}};
  for (const char* name : {"description", "receipt_email", "payment_method"})
    extras[name] = text_or_null(form, name);
  call.reference = json::serialize(extras);
  const bool confirms = form.text("confirm") == "true";
  const std::string method = confirms ? form.required("payment_method") : "";

  const ProviderReply created = co_await serve(call, caller);
  if (created.ok()) objects_.keep_extras(created.payment, call.reference);
  if (!created.ok() || !confirms) co_return render(created);
  ProviderCall confirm{.operation = Operation::confirm_payment,
                       .idempotency_key = "confirmed on creation " + created.payment.id,
                       .payment = created.payment.id,
                       .payment_method = method};
  co_return co_await serve_and_render(std::move(confirm), caller);
}

Task<HttpResponse> StripeApi::list_refunds(const StripeForm& form, const Caller& caller) {
  form.allow_only({"payment_intent", "limit", "starting_after"});
  if (!form.has("payment_intent")) {
    std::vector<impl::Refund> all = provider_.ledger().refunds();
    std::ranges::sort(all, std::greater(), [&](const impl::Refund& each) {
      return std::pair(objects_.created(each.id), each.id);
    });
    co_return page_of(std::move(all), form);
  }
  ProviderCall call{.operation = Operation::list_refunds,
                    .payment = objects_.ledger_id(form.text("payment_intent"))};
  const ProviderReply reply = co_await serve(std::move(call), caller);
  if (!reply.ok()) co_return render(reply);
  co_return page_of(reply.refunds, form);
}

HttpResponse StripeApi::page_of(std::vector<impl::Refund> refunds, const StripeForm& form) {
  const std::size_t limit = form.has("limit") ? form.integer("limit", 1, 100) : 10;
  auto next = refunds.begin();
  if (form.has("starting_after")) {
    next = std::ranges::find(refunds, objects_.ledger_id(form.text("starting_after")),
                             &impl::Refund::id);
    if (next == refunds.end())
      throw StripeRefusal(400, "resource_missing", "starting_after", "There is no such refund.");
    ++next;
  }
  json::array data;
  for (; next != refunds.end() && data.size() < limit; ++next)
    data.push_back(objects_.refund(*next));
  return json_response(200, {{"object", "list"},
                             {"data", data},
                             {"has_more", next != refunds.end()},
                             {"url", "/v1/refunds"}});
}

Task<ProviderReply> StripeApi::serve(ProviderCall call, const Caller& caller) {
  ++calls_;
  // Named by their order, the same calls meet the same faults under the same seed.
  if (!caller) return provider_.serve((Name() / "call")[calls_], std::move(call));
  traces::Event event = *caller;
  event.kind = traces::Kind::provider_called;
  event.text = name_of(call.operation);
  event.content = impl::text_hash(event.text);
  event.booking = number(call.booking);
  event.payment = id_number(call.payment);
  provider_.stage().record(event);
  return provider_.serve(Name{event.call}[event.content], std::move(call), event.task);
}

Task<HttpResponse> StripeApi::serve_and_render(ProviderCall call, const Caller& caller) {
  const ProviderReply reply = co_await serve(std::move(call), caller);
  co_return render(reply);
}

HttpResponse StripeApi::render(const ProviderReply& reply) {
  if (reply.status == 0) return {};
  json::object body;
  if (!reply.ok()) {
    body["error"] = objects_.error(reply);
  } else {
    body = reply.refunds.empty() ? objects_.intent(reply.payment)
                                 : objects_.refund(reply.refunds.front());
  }
  HttpResponse response = json_response(reply.status, body);
  if (reply.replayed) response.headers.add("Idempotent-Replayed", "true");
  return response;
}

HttpRequest StripeApi::webhook_request(const impl::Webhook& webhook) {
  HttpRequest request{.method = "POST", .body = json::serialize(objects_.event(webhook))};
  request.headers.add("Content-Type", "application/json; charset=utf-8");
  request.headers.add(impl::live::signature_header,
                      impl::live::sign_webhook(webhook.forged ? "whsec_forged" : webhook_secret_,
                                               request.body, provider_.stage().now()));
  return request;
}

}  // namespace lastseat::sim
