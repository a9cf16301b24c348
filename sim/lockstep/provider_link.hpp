#pragma once

#include "impl/http/http_message.hpp"
#include "sim/lockstep/link.hpp"

namespace lastseat::sim::lockstep {

// A connection to the provider of the latest sale, in plain HTTP or over TLS.
class ProviderLink final : public Link {
 public:
  ProviderLink(Context& context, Endpoint& endpoint, Socket socket)
      : Link(context, endpoint, std::move(socket), "the provider") {}

 private:
  std::optional<Call> take_call() override;
  void serve() override;
  void hang_up() override {}
  Task<void> answer(impl::live::HttpRequest request, std::shared_ptr<Link> self);

  void respond(const impl::live::HttpResponse& response, bool lasting = false);

  std::deque<std::optional<impl::live::HttpRequest>> requests_;  // Nothing for a step of TLS.
  std::optional<TlsSession> tls_;
  std::string decrypted_;
  std::string handshake_;
};

}  // namespace lastseat::sim::lockstep
