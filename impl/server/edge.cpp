#include "impl/server/edge.hpp"

#include <optional>

#include "impl/service/replies.hpp"
#include "impl/wire/api.hpp"
#include "impl/wire/charge_limits.hpp"
#include "impl/wire/secrets.hpp"
#include "impl/wire/stripe.hpp"

namespace lastseat::impl::live {

Task<HttpResponse> Edge::answer(HttpRequest request) const {
  Response response{.status = 200};
  try {
    if (request.path() != health_path) response = co_await dispatch(request);
  } catch (const BadMessage& refusal) {
    co_return encode_refusal(refusal);
  }
  co_return encode_response(response);
}

Task<Response> Edge::dispatch(const HttpRequest& request) const {
  if (request.path() == webhook_path) return receive_webhook(request);
  if (request.path().starts_with(admin_prefix)) check_admin(request);
  Request decoded = decode_request(request);
  if (const auto* event = std::get_if<NewEvent>(&decoded.body)) {
    check_price(event->price, settings_.currency);
  }
  if (std::holds_alternative<PaymentRequest>(decoded.body)) {
    if (!settings_.has_provider) return refuse_payment(std::move(decoded));
    return start_payment(std::move(decoded));
  }
  return service_.handle(ports_, std::move(decoded));
}

Task<Response> Edge::receive_webhook(const HttpRequest& request) const {
  if (request.method != "POST") throw wrong_method("POST");
  verify_webhook(settings_.webhook_secret, request.headers.get(signature_header), request.body,
                 ports_.runtime.now());
  std::optional<Webhook> webhook = decode_webhook(request.body);
  if (!webhook) co_return Response{.status = 200};
  Request event{.body = std::move(*webhook)};
  co_return co_await service_.handle(ports_, std::move(event));
}

// The service stores no client secret, and a browser cannot confirm a payment without it.
Task<Response> Edge::start_payment(Request request) const {
  Response response = co_await service_.handle(ports_, std::move(request));
  if (response.status != 200 || !response.payment || !response.payment->client_secret.empty())
    co_return response;
  ProviderCall look{.operation = ProviderCall::Operation::retrieve_payment,
                    .payment = response.payment->id};
  const ProviderReply found = co_await ports_.provider.call(std::move(look));
  if (!found.ok()) co_return try_again("provider_unavailable");
  response.payment = found.payment;
  co_return response;
}

// Someone else's booking is refused as it would be with a provider.
Task<Response> Edge::refuse_payment(Request request) const {
  request.body = BookingRequest{std::get<PaymentRequest>(request.body).booking};
  Response owned = co_await service_.handle(ports_, std::move(request));
  if (owned.status != 200) co_return owned;
  throw BadMessage(501, "no_provider",
                   "the server was started without --provider, so it takes no payments");
}

void Edge::check_admin(const HttpRequest& request) const {
  if (settings_.admin_token.empty()) {
    throw BadMessage(
        403, "admin_off",
        "the admin routes are off until " + std::string(admin_token_variable) + " is set");
  }
  if (!same_secret(request.headers.get("Authorization"), "Bearer " + settings_.admin_token)) {
    throw BadMessage(401, "bad_token", "send the admin token as \"Authorization: Bearer TOKEN\"",
                     {{"WWW-Authenticate", R"(Bearer realm="admin")"}});
  }
}

}  // namespace lastseat::impl::live
