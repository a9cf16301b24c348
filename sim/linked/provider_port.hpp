#pragma once

#include "impl/ports/ports.hpp"
#include "sim/linked/network.hpp"
#include "sim/provider/payment_provider.hpp"

namespace lastseat::sim {

class ProviderPort : public impl::Provider {
 public:
  // The provider's work runs in `outside`, so that it goes on when the caller dies.
  ProviderPort(Context& context, Network& network, Caller& owner, PaymentProvider& provider,
               Process& outside)
      : context_(context),
        network_(network),
        owner_(owner),
        provider_(provider),
        outside_(outside) {}

  Task<impl::ProviderReply> call(impl::ProviderCall call, impl::Site site) override;

 private:
  struct ApiCall;

  Task<impl::ProviderReply> run(Shared<ApiCall> call, impl::Site site);
  Task<void> serve(Shared<ApiCall> call);

  Context& context_;
  Network& network_;
  Caller& owner_;
  PaymentProvider& provider_;
  Process& outside_;
};

}  // namespace lastseat::sim
