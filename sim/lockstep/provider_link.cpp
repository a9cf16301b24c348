#include "sim/lockstep/provider_link.hpp"

#include <absl/strings/match.h>

#include "impl/http/http_text.hpp"

namespace lastseat::sim::lockstep {

using impl::live::HttpRequest;
using impl::live::HttpResponse;

std::optional<Call> ProviderLink::take_call() {
  std::optional<HttpRequest> request = impl::live::take_request(client.input);
  if (!request) return std::nullopt;
  const HttpRequest& kept = requests_.emplace_back(std::move(*request));
  if (context_.sale == nullptr) return Call();
  const StripeObjects& objects = context_.sale->api().objects();
  const std::string text = kept.target + kept.body;
  // A warm service may remember the payments of earlier sales, which a fresh one would not.
  const bool names_payment =
      absl::StrContains(text, "intents/pi_") || absl::StrContains(text, "intent=pi_");
  if (names_payment && !objects.named_in(text)) return Call();
  return Call{Call::Manner::scheduled,
              impl::text_hash(kept.method + objects.without_suffixes(kept.target)),
              objects.without_suffixes(kept.body)};
}

void ProviderLink::serve() {
  HttpRequest request = std::move(requests_.front());
  requests_.pop_front();
  if (current().manner == Call::Manner::silent) {
    return reply(bytes_of(
        HttpResponse{404,
                     {{"Content-Type", "application/json"}},
                     R"({"error":{"type":"invalid_request_error","code":"resource_missing"}})"}));
  }
  context_.kernel.spawn(context_.process, current().name, 0,
                        answer(std::move(request), shared_from_this()));
}

Task<void> ProviderLink::answer(HttpRequest request, std::shared_ptr<Link> /*self*/) {
  const bool writes = request.method != "GET";
  Event caller = event(Kind::provider_called).value_or(Event{.actor = endpoint_.actor()});
  caller.call = current().name.hash;
  // Locks are held against a call only if it is surely their holder's, and still waited for.
  if (current().work->uncertain || !client.open()) caller.task = 0;
  const HttpResponse response = co_await context_.sale->api().answer(std::move(request), caller);
  if (response.status != 0) co_return reply(bytes_of(response), writes);
  // Even a silent provider closes the connection in the end.
  co_await context_.kernel.sleep(1min);
  drop();
}

}  // namespace lastseat::sim::lockstep
