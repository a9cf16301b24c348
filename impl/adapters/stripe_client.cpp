#include "impl/adapters/stripe_client.hpp"

#include <utility>
#include <vector>

#include "impl/ports/patience.hpp"
#include "impl/wire/bad_message.hpp"
#include "impl/wire/stripe.hpp"

namespace lastseat::impl::live {

StripeClient::StripeClient(EventLoop& loop, const Url& url, std::string api_key,
                           CurrencyOf currency_of)
    : client_(loop, url), api_key_(std::move(api_key)), currency_of_(std::move(currency_of)) {
  outage_.up();  // No call is made at start-up, so the first failure must be logged.
}

Task<ProviderReply> StripeClient::call(ProviderCall call, Site /*site*/) {
  std::string currency;
  if (call.operation == ProviderCall::Operation::create_payment) {
    currency = co_await currency_of_(call.booking);
    if (currency.empty()) co_return ProviderReply();
  }
  std::vector<Refund> refunds;
  while (true) {
    HttpRequest request = encode_call(call, currency, refunds.empty() ? "" : refunds.back().id);
    request.headers.add("Authorization", "Bearer " + api_key_);
    request.headers.add("Stripe-Version", stripe_version);
    const HttpResponse response = co_await client_.send(std::move(request), provider_patience);
    ReplyPage page;
    try {
      page = decode_reply(call.operation, response);
    } catch (const BadMessage& unreadable) {
      // The call may have taken effect, so it is reported like a time-out.
      outage_.down(std::string("its answer makes no sense: ") + unreadable.what());
      co_return ProviderReply();
    }
    log_trouble(response);
    if (call.operation == ProviderCall::Operation::create_payment && response.status == 400) {
      log_line("error: the provider refuses to create a payment: " + page.reply.error);
    }
    if (!page.reply.ok()) co_return page.reply;
    refunds.insert(refunds.end(), page.reply.refunds.begin(), page.reply.refunds.end());
    if (page.has_more) continue;
    page.reply.refunds = std::move(refunds);
    co_return page.reply;
  }
}

// The provider's own message is never logged, as it can quote the API key.
void StripeClient::log_trouble(const HttpResponse& response) {
  if (response.status == 0) {
    outage_.down(response.body);
  } else if (response.status == 401 || response.status == 403) {
    outage_.down("it refuses the API key");
  } else if (response.status >= 500) {
    outage_.down("it answers " + std::to_string(response.status));
  } else {
    outage_.up();
  }
}

}  // namespace lastseat::impl::live
