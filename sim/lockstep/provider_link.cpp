#include "sim/lockstep/provider_link.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>

#include "impl/http/http_text.hpp"

namespace lastseat::sim::lockstep {

using impl::live::HttpRequest;
using impl::live::HttpResponse;

std::optional<Call> ProviderLink::take_call() {
  constexpr char tls_handshake = 0x16;
  if (!tls_ && client.input.starts_with(tls_handshake))
    tls_.emplace(context_.installation.certificates());
  if (tls_) {
    decrypted_ += tls_->decrypt(std::exchange(client.input, {}));
    if (const std::string step = tls_->encrypt(""); !step.empty()) {
      handshake_ += step;
      requests_.emplace_back();
      return Call();
    }
  }
  std::optional<HttpRequest> request = impl::live::take_request(tls_ ? decrypted_ : client.input);
  if (!request) return std::nullopt;
  const HttpRequest& kept = *requests_.emplace_back(std::move(request));
  if (context_.sale == nullptr) return Call();
  const StripeObjects& objects = context_.sale->api().objects();
  const std::string text = kept.target + kept.body;
  // A warm service may remember the payments of earlier sales, which a fresh one would not.
  const bool names_payment = std::ranges::any_of(
      std::array{"intents/pi_", "intent=pi_", "charges/ch_", "charge=ch_", "sessions/cs_"},
      [&](const char* start) { return absl::StrContains(text, start); });
  if (names_payment && !objects.named_in(text)) return Call();
  return Call{Call::Manner::scheduled,
              impl::text_hash(kept.method + objects.without_suffixes(kept.target)),
              objects.without_suffixes(kept.body)};
}

void ProviderLink::serve() {
  std::optional<HttpRequest> request = std::move(requests_.front());
  requests_.pop_front();
  if (!request) return reply(std::exchange(handshake_, {}));
  if (current().manner == Call::Manner::silent) {
    return respond(
        HttpResponse{404,
                     {{"Content-Type", "application/json"}},
                     R"({"error":{"type":"invalid_request_error","code":"resource_missing"}})"});
  }
  context_.kernel.spawn(context_.process, current().name, 0,
                        answer(std::move(*request), shared_from_this()));
}

void ProviderLink::respond(const HttpResponse& response, bool lasting) {
  reply(tls_ ? tls_->encrypt(bytes_of(response)) : bytes_of(response), lasting);
}

Task<void> ProviderLink::answer(HttpRequest request, std::shared_ptr<Link> /*self*/) {
  const bool writes = request.method != "GET";
  Event caller = event(Kind::provider_called).value_or(Event{.actor = endpoint_.actor()});
  caller.call = current().name.hash;
  // Locks are held against a call only if it is surely their holder's, and still waited for.
  if (current().work->uncertain || !client.open()) caller.task = 0;
  const HttpResponse response = co_await context_.sale->api().answer(std::move(request), caller);
  if (response.status != 0) co_return respond(response, writes);
  // Even a silent provider closes the connection in the end.
  co_await context_.kernel.sleep(1min);
  drop();
}

}  // namespace lastseat::sim::lockstep
