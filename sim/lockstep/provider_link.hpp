#pragma once

#include "impl/http/http_message.hpp"
#include "sim/lockstep/link.hpp"

namespace lastseat::sim::lockstep {

// A connection to the provider of the latest sale.
class ProviderLink final : public Link {
 public:
  ProviderLink(Context& context, Endpoint& endpoint, Socket socket)
      : Link(context, endpoint, std::move(socket), "the provider") {}

 private:
  std::optional<Call> take_call() override;
  void serve() override;
  void hang_up() override {}
  Task<void> answer(impl::live::HttpRequest request, std::shared_ptr<Link> self);

  std::deque<impl::live::HttpRequest> requests_;
};

}  // namespace lastseat::sim::lockstep
