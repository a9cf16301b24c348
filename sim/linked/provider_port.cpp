#include "sim/linked/provider_port.hpp"

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {

struct ProviderPort::ApiCall : Call {
  ApiCall(ProviderPort& through, impl::ProviderCall&& sent)
      : port(through), request(std::move(sent)) {}

  void arrive() override {
    port.context_.kernel.spawn(port.outside_, name / "at the provider", content, port.serve(this));
  }

  ProviderPort& port;
  impl::ProviderCall request;
  impl::ProviderReply reply;
};

Task<impl::ProviderReply> ProviderPort::call(impl::ProviderCall call, impl::Site site) {
  context_.pass_breakpoint(impl::text_hash(name_of(call.operation)));
  return run(make_one<ApiCall>(*this, std::move(call)), site);
}

Task<impl::ProviderReply> ProviderPort::run(Shared<ApiCall> call, impl::Site site) {
  const std::string_view operation = name_of(call->request.operation);
  network_.open(*call, owner_, Peer::provider, impl::text_hash(operation), site);
  call->content = fingerprint(call->request);
  Event event = call->event(Kind::provider_called, operation);
  event.booking = number(call->request.booking);
  event.payment = id_number(call->request.payment);
  if (const std::string& key = call->request.idempotency_key; context_.describing() && !key.empty())
    event.detail = std::make_shared<traces::Detail>(traces::Detail{"with the key " + key});
  context_.record(event);
  network_.set_timeout(*call, Network::patience_for(Peer::provider));
  network_.send(call);
  co_await context_.kernel.suspend();
  if (!call->answered()) co_return impl::ProviderReply();
  co_return std::move(call->reply);
}

Task<void> ProviderPort::serve(Shared<ApiCall> call) {
  call->reply = co_await provider_.serve(call->name, std::move(call->request), call->task);
  if (call->reply.status != 0) network_.answer(*call, fingerprint(call->reply));
}

}  // namespace lastseat::sim
