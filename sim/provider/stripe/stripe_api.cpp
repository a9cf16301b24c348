#include "sim/provider/stripe/stripe_api.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "impl/wire/json_fields.hpp"
#include "impl/wire/secrets.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {

namespace json = boost::json;
using impl::ProviderCall;
using impl::ProviderReply;
using impl::live::HttpRequest;
using impl::live::HttpResponse;

namespace {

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

// What stands in `text` for the * of `pattern`. Nothing if they do not match.
std::optional<std::string_view> match(std::string_view pattern, std::string_view text) {
  const std::size_t star = pattern.find('*');
  if (star == pattern.npos) return pattern == text ? std::optional("") : std::nullopt;
  if (text.size() < pattern.size() || !text.starts_with(pattern.substr(0, star)) ||
      !text.ends_with(pattern.substr(star + 1)))
    return std::nullopt;
  const std::string_view id = text.substr(star, text.size() - pattern.size() + 1);
  return id.find('/') == id.npos ? std::optional(id) : std::nullopt;
}

}  // namespace

Task<HttpResponse> StripeApi::answer(HttpRequest request, Caller caller) {
  struct Route {
    std::string_view pattern;
    Handler handler;
    std::string_view prefix;  // Of the ids of its objects.
  };
  static constexpr auto routes = std::to_array<Route>({
      {"POST /v1/payment_intents", &StripeApi::create_payment},
      {"GET /v1/payment_intents", &StripeApi::list, "pi_"},
      {"GET /v1/payment_intents/*", &StripeApi::retrieve_payment, "pi_"},
      {"POST /v1/payment_intents/*", &StripeApi::update_payment, "pi_"},
      {"POST /v1/payment_intents/*/confirm", &StripeApi::confirm_payment, "pi_"},
      {"POST /v1/payment_intents/*/capture", &StripeApi::capture_payment, "pi_"},
      {"POST /v1/payment_intents/*/cancel", &StripeApi::cancel_payment, "pi_"},
      {"GET /v1/charges", &StripeApi::list, "ch_"},
      {"GET /v1/charges/*", &StripeApi::retrieve_payment, "ch_"},
      {"POST /v1/charges/*", &StripeApi::update, "ch_"},
      {"POST /v1/refunds", &StripeApi::create_refund},
      {"GET /v1/refunds", &StripeApi::list, "re_"},
      {"GET /v1/refunds/*", &StripeApi::retrieve, "re_"},
      {"POST /v1/refunds/*", &StripeApi::update, "re_"},
      {"POST /v1/customers", &StripeApi::create_customer},
      {"GET /v1/customers", &StripeApi::list, "cus_"},
      {"GET /v1/customers/*", &StripeApi::retrieve, "cus_"},
      {"POST /v1/customers/*", &StripeApi::update, "cus_"},
      {"POST /v1/checkout/sessions", &StripeApi::create_session},
      {"GET /v1/checkout/sessions", &StripeApi::list, "cs_"},
      {"GET /v1/checkout/sessions/*", &StripeApi::retrieve_payment, "cs_"},
      {"POST /v1/checkout/sessions/*/expire", &StripeApi::expire_session, "cs_"},
      {"GET /v1/checkout/sessions/*/line_items", &StripeApi::list_line_items, "cs_"},
      {"GET /v1/payment_methods/*", &StripeApi::retrieve, "pm_"},
      {"GET /v1/balance_transactions/*", &StripeApi::retrieve, "txn_"},
      {"GET /v1/events/*", &StripeApi::retrieve, "evt_"},
      {"GET /pay/*", &StripeApi::pay_on_page},
      {"GET /history", &StripeApi::export_history},
  });
  const std::string line = fmt::format("{} {}", request.method, request.path());
  Reply reply;
  try {
    if (request.path().starts_with("/v1/")) check_api_key(request);
    const auto* const route = std::ranges::find_if(
        routes, [&](const Route& each) { return match(each.pattern, line).has_value(); });
    if (route == routes.end()) {
      throw StripeRefusal(404, "", "", "lastseat's provider does not support this call.", true);
    }
    const std::string_view id = *match(route->pattern, line);
    if (!id.empty() && !id.starts_with(route->prefix))
      throw StripeRefusal(404, "resource_missing", "id", "There is no such object.");
    // A list is told what it is of by the prefix alone.
    const Call call{
        StripeForm(request.query(), request.body), std::string(id.empty() ? route->prefix : id),
        request.method == "POST" ? std::string(request.headers.get("Idempotency-Key")) : "",
        std::move(caller)};
    reply = co_await dispatch(request, call, route->handler);
  } catch (const StripeRefusal& refusal) {
    if (refusal.unsupported) unsupported_ = fmt::format("{}: {}", line, refusal.what());
    json::object error{{"type", "invalid_request_error"}, {"message", refusal.what()}};
    if (!refusal.code.empty()) error["code"] = refusal.code;
    if (!refusal.param.empty()) error["param"] = refusal.param;
    reply = {refusal.status, {{"error", error}}};
  }
  if (reply.status == 0) co_return HttpResponse();
  HttpResponse response = impl::live::json_response(reply.status, reply.body);
  if (const json::value* lines = reply.body.if_contains("lines"))
    response = {200, {{"Content-Type", "application/jsonl"}}, std::string(lines->as_string())};
  if (reply.replayed) response.headers.add("Idempotent-Replayed", "true");
  co_return response;
}

// The ledger replays the answers to its own calls, but does not see all of their parameters.
Task<StripeApi::Reply> StripeApi::dispatch(const HttpRequest& request, const Call& call,
                                           Handler handler) {
  if (const std::string_view version = request.headers.get("Stripe-Version"); !version.empty())
    objects_.api_version = version.substr(0, version.find(';'));
  objects_.address = fmt::format("http://{}", request.headers.get("Host"));
  if (call.key.size() > 255)
    throw StripeRefusal(400, "parameter_invalid", "", "A key may have at most 255 characters.");
  const Instant now = provider_.stage().now();
  const std::uint64_t parameters = traces::mix(impl::text_hash(request.path()), call.form.hash());
  const auto used = keys_.find(call.key);
  const bool is_repeat = used != keys_.end() && now < used->second.first_used + impl::keys_kept_for;
  if (is_repeat && used->second.parameters != parameters)
    co_return render({.status = 400, .error = "idempotency_error"});
  if (is_repeat && used->second.reply) co_return *used->second.reply;

  const std::uint64_t calls_before = calls_;
  Reply reply = co_await (this->*handler)(call);
  // A call that was refused before it began leaves its key free.
  const bool began = reply.status != 429 && reply.status != 400;
  if (reply.status == 200) {
    json::value body = std::move(reply.body);
    for (const std::string& path : call.form.texts("expand")) objects_.expand(body, path);
    reply.body = std::move(body.as_object());
  }
  if (!call.key.empty() && !is_repeat && began) {
    KeyUse& use = keys_[call.key] = {parameters, now};
    if (calls_ == calls_before) use.reply = Reply{reply.status, reply.body, true};
  }
  co_return reply;
}

ProviderCall StripeApi::about(ProviderCall::Operation operation, const Call& call) const {
  return {operation, call.key, with_prefix("pi_", objects_.ledger_id(call.id))};
}

Task<ProviderReply> StripeApi::serve(ProviderCall made, const Call& call) {
  // Named by their order, the same calls meet the same faults under the same seed.
  Name name = (Name() / "call")[++calls_];
  if (call.caller) {
    traces::Event event = *call.caller;
    event.kind = traces::Kind::provider_called;
    event.text = name_of(made.operation);
    event.content = impl::text_hash(event.text);
    event.booking = number(made.booking);
    event.payment = id_number(made.payment);
    if (!call.key.empty())
      event.detail = std::make_shared<traces::Detail>(traces::Detail{"with the key " + call.key});
    provider_.stage().record(event);
    name = Name{event.call}[event.content];
  }
  const std::uint64_t task = call.caller ? call.caller->task : 0;
  ProviderReply reply = co_await provider_.serve(name, std::move(made), task);
  // Lists show what is kept, and a call that failed may have made something too.
  for (const std::string& id : provider_.ledger().ids()) objects_.kept(id);
  co_return reply;
}

Task<StripeApi::Reply> StripeApi::serve_and_render(ProviderCall made, const Call& call) {
  const ProviderReply reply = co_await serve(std::move(made), call);
  co_return render(reply);
}

StripeApi::Reply StripeApi::render(const ProviderReply& reply) {
  if (!reply.ok()) return {reply.status, {{"error", objects_.error(reply)}}, reply.replayed};
  return {200,
          reply.refunds.empty() ? objects_.intent(reply.payment)
                                : objects_.refund(reply.refunds.front()),
          reply.replayed};
}

json::object StripeApi::existing(const std::string& id, std::string_view parameter) {
  json::object object = objects_.find(id);
  if (!object.empty()) return object;
  throw StripeRefusal(parameter == "id" ? 404 : 400, "resource_missing", std::string(parameter),
                      "There is no such object.");
}

std::string StripeApi::tokenize(Name name, std::string_view card, impl::BookingId booking) {
  std::string token = objects_.wire_id(id_text("pm_", name[impl::text_hash(card)].hash));
  cards_[token] = {std::string(card), booking};
  return token;
}

const impl::Payment* StripeApi::link(std::string_view text, impl::BookingId booking) {
  const impl::Payment* payment = objects_.payment_named_in(text);
  if (payment != nullptr) provider_.link(payment->id, booking);
  return payment;
}

std::vector<HttpRequest> StripeApi::webhook_requests(const impl::Webhook& webhook) {
  std::vector<HttpRequest> requests;
  for (const json::object& event : objects_.events(webhook)) {
    const std::string_view type = event.at("type").as_string();
    if (account_.events ? !account_.events->contains(type)
                        : type == "charge.succeeded" || type == "charge.captured")
      continue;
    HttpRequest& request =
        requests.emplace_back(HttpRequest{.method = "POST", .body = json::serialize(event)});
    request.headers.add("Content-Type", "application/json; charset=utf-8");
    const std::string secret = webhook.forged ? "whsec_forged" : account_.webhook_secret;
    request.headers.add(impl::live::signature_header,
                        impl::live::sign_webhook(secret, request.body, provider_.stage().now()));
  }
  return requests;
}

}  // namespace lastseat::sim
