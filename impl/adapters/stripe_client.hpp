#pragma once

#include <functional>
#include <string>

#include "impl/adapters/outage.hpp"
#include "impl/http/http_client.hpp"
#include "impl/ports/ports.hpp"

namespace lastseat::impl::live {

// Stripe's API, or anything that speaks it.
class StripeClient final : public Provider {
 public:
  // Gives nothing if it cannot tell just now.
  using CurrencyOf = std::function<Task<std::string>(BookingId)>;

  StripeClient(EventLoop& loop, const Url& url, std::string api_key, CurrencyOf currency_of);

  Task<ProviderReply> call(ProviderCall call, Site site) override;

 private:
  void log_trouble(const HttpResponse& response);

  HttpClient client_;
  std::string api_key_;
  CurrencyOf currency_of_;
  OutageLog outage_{"the payment provider"};
};

}  // namespace lastseat::impl::live
