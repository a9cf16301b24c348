#include "sim/linked/broker_port.hpp"

#include <exception>
#include <utility>

#include "impl/ports/database.hpp"

namespace lastseat::sim {

namespace {

// Order matters throughout a queue, so no two steps that use the broker commute.
constexpr std::uint64_t whole_broker = (Name() / "broker").hash;
constexpr std::uint64_t publish_kind = impl::text_hash("publish");

}  // namespace

struct BrokerPort::Publication : Call {
  Publication(BrokerPort& through, std::string to, std::string text)
      : port(through), queue(std::move(to)), body(std::move(text)) {}

  void arrive() override {
    port.context_.touch(whole_broker, true);
    Event published = event(Kind::published, {});
    port.describe(published, queue, body);
    port.context_.record(published);
    port.context_.broker.publish(queue, {name.hash, body});
    port.network_.answer(*this, 0);
  }

  BrokerPort& port;
  std::string queue;
  std::string body;
};

struct BrokerPort::Acknowledgement : Call {
  Acknowledgement(BrokerPort& through, Delivered of, bool success)
      : port(through), delivered(std::move(of)), handled(success) {}

  void arrive() override {
    Context& context = port.context_;
    context.touch(whole_broker, true);
    if (!handled) {
      context.broker.requeue(delivered.channel.hash, delivered.tag);
    } else if (context.fault_at(name, Fault::redelivery, 1, 150) == 0) {
      context.broker.acknowledge(delivered.channel.hash, delivered.tag);
    } else {
      context.record_fault(Fault::redelivery, {Role::broker},
                           "an acknowledgement is lost, so the message comes again", task, 0s);
      port.reconnect(delivered);
    }
    port.network_.answer(*this, 0);
  }

  BrokerPort& port;
  Delivered delivered;
  bool handled;
};

void BrokerPort::describe(Event& event, const std::string& queue, const std::string& body) {
  event.text = traces::keep(queue);
  event.key = impl::text_hash(body);
  event.content = traces::mix(impl::text_hash(queue), event.key);
  if (context_.describing()) {
    event.detail = std::make_shared<traces::Detail>(traces::Detail{.note = body});
  }
}

Task<void> BrokerPort::publish(std::string queue, std::string body, impl::Site site) {
  context_.pass_breakpoint(publish_kind);
  return await_confirm(make_one<Publication>(*this, std::move(queue), std::move(body)), site);
}

Task<void> BrokerPort::await_confirm(Shared<Publication> call, impl::Site site) {
  call->content = traces::mix(impl::text_hash(call->queue), impl::text_hash(call->body));
  co_await network_.exchange(call, owner_, Peer::broker, publish_kind, site);
  if (!call->answered()) throw impl::Unavailable("broker: no confirm");
}

void BrokerPort::consume(std::string queue, int prefetch, Handler handler) {
  const Name channel =
      (Name() / "channel")[owner_.actor.number][owner_.incarnation][subscriptions_.size()];
  subscriptions_.push_back(std::make_shared<Subscription>(
      Subscription{std::move(queue), prefetch, std::move(handler), channel}));
  open_channel(subscriptions_.back());
}

void BrokerPort::open_channel(const std::shared_ptr<Subscription>& subscription) {
  const Name channel = subscription->channel;
  const auto send = [this, subscription, channel](broker::Queues::Tag tag,
                                                  const broker::Message& message) {
    const Name name = (Name{message.id} / "delivery")[message.earlier_deliveries];
    const auto delivered =
        std::make_shared<Delivered>(Delivered{subscription, channel, tag, message});
    context_.kernel.send(name, traces::hash_of(channel.hash, tag, impl::text_hash(message.body)),
                         context_.latency(name / "out", name.hash),
                         [this, name, delivered] { receive(name, *delivered); });
  };
  context_.broker.consume(channel.hash, subscription->queue, subscription->prefetch, send);
}

// Running handlers continue, but their acknowledgements go to the closed channel.
void BrokerPort::reconnect(const Delivered& delivered) {
  context_.touch(whole_broker, true);
  Subscription& subscription = *delivered.subscription;
  if (subscription.channel != delivered.channel) return;
  context_.broker.close(delivered.channel.hash);
  subscription.channel = delivered.channel / "again";
  open_channel(delivered.subscription);
}

void BrokerPort::cut_off() {
  for (const std::shared_ptr<Subscription>& subscription : std::exchange(subscriptions_, {})) {
    context_.touch(whole_broker, true);
    context_.broker.close(std::exchange(subscription->channel, {}).hash);
  }
}

void BrokerPort::receive(Name name, const Delivered& delivered) {
  context_.touch(whole_broker, false);
  context_.touch(owner_.health(), false);
  if (delivered.subscription->channel != delivered.channel) return;

  Event event{.kind = Kind::delivered, .actor = owner_.actor, .task = name.hash, .call = name.hash};
  describe(event, delivered.subscription->queue, delivered.message.body);
  context_.record(event);
  context_.kernel.spawn(owner_.process, name,
                        traces::hash_of(delivered.channel.hash, delivered.tag, event.content),
                        handle(delivered));
  if (context_.fault_at(name, Fault::redelivery, 1, 150) != 0) {
    context_.record_fault(Fault::redelivery, {Role::broker},
                          "a connection drops, so a message comes again while it is being handled",
                          name.hash, 0s);
    reconnect(delivered);
  }
}

Task<void> BrokerPort::handle(Delivered delivered) {
  bool handled = false;
  try {
    impl::Delivery delivery{delivered.message.body, delivered.message.earlier_deliveries > 0};
    co_await delivered.subscription->handler(std::move(delivery));
    handled = true;
  } catch (...) {
    owner_.process.on_exception(std::current_exception());
  }
  if (!handled) co_await context_.kernel.sleep(1s);

  const auto call = make_one<Acknowledgement>(*this, delivered, handled);
  call->content = traces::hash_of(delivered.channel.hash, delivered.tag, handled);
  constexpr std::uint64_t kind = impl::text_hash("acknowledge");
  co_await network_.exchange(call, owner_, Peer::broker, kind, impl::Site());
  if (!call->answered()) reconnect(delivered);
}

}  // namespace lastseat::sim
