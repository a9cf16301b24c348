#pragma once

#include <memory>
#include <string>
#include <vector>

#include "impl/ports/broker.hpp"
#include "sim/linked/broker/queues.hpp"
#include "sim/linked/network.hpp"

namespace lastseat::sim {

// One instance's connection to the broker, and where the `redelivery` fault strikes.
class BrokerPort : public impl::Broker {
 public:
  BrokerPort(Context& context, Network& network, Caller& owner)
      : context_(context), network_(network), owner_(owner) {}

  Task<void> publish(std::string queue, std::string body, impl::Site site) override;
  void consume(std::string queue, int prefetch, Handler handler) override;

  // The instance has died, so the broker hands its messages to others.
  void cut_off();

 private:
  struct Subscription {
    std::string queue;
    int prefetch;
    Handler handler;
    Name channel;
  };
  struct Delivered {
    std::shared_ptr<Subscription> subscription;
    Name channel;
    broker::Queues::Tag tag;
    broker::Message message;
  };
  struct Publication;
  struct Acknowledgement;

  Task<void> await_confirm(Shared<Publication> call, impl::Site site);
  void open_channel(const std::shared_ptr<Subscription>& subscription);
  void reconnect(const Delivered& delivered);
  void receive(Name name, const Delivered& delivered);
  Task<void> handle(Delivered delivered);
  void describe(Event& event, const std::string& queue, const std::string& body);

  Context& context_;
  Network& network_;
  Caller& owner_;
  std::vector<std::shared_ptr<Subscription>> subscriptions_;
};

}  // namespace lastseat::sim
