#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impl/http/http_message.hpp"
#include "sim/provider/payment_provider.hpp"
#include "sim/provider/stripe/stripe_form.hpp"
#include "sim/provider/stripe/stripe_objects.hpp"

namespace lastseat::sim {

// The simulated provider behind the part of Stripe's HTTP API that checkout needs.
class StripeApi {
 public:
  using HttpRequest = impl::live::HttpRequest;
  using HttpResponse = impl::live::HttpResponse;
  using Caller = std::optional<traces::Event>;

  // `currency` is that of the payments that stray webhooks tell of.
  StripeApi(PaymentProvider& provider, std::string webhook_secret, std::string currency = "usd")
      : provider_(provider),
        webhook_secret_(std::move(webhook_secret)),
        objects_(provider.stage(), std::move(currency)) {}

  // `caller` has the actor, task and call of the request, where the stage can tell them.
  Task<HttpResponse> answer(HttpRequest request, Caller caller = {});
  // Signed as of now, with another secret if it is forged. It has no target.
  HttpRequest webhook_request(const impl::Webhook& webhook);

  const StripeObjects& objects() const { return objects_; }
  std::uint64_t calls() const { return calls_; }

 private:
  Task<HttpResponse> route(const HttpRequest& request, const StripeForm& form,
                           const Caller& caller);
  Task<HttpResponse> create_payment(impl::ProviderCall call, const StripeForm& form,
                                    const Caller& caller);
  Task<HttpResponse> list_refunds(const StripeForm& form, const Caller& caller);
  Task<HttpResponse> serve_and_render(impl::ProviderCall call, const Caller& caller);
  Task<impl::ProviderReply> serve(impl::ProviderCall call, const Caller& caller);
  HttpResponse render(const impl::ProviderReply& reply);
  HttpResponse page_of(std::vector<impl::Refund> refunds, const StripeForm& form);

  PaymentProvider& provider_;
  std::string webhook_secret_;
  StripeObjects objects_;
  std::uint64_t calls_ = 0;
};

}  // namespace lastseat::sim
