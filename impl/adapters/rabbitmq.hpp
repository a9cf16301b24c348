#pragma once

#include <memory>

#include "impl/http/event_loop.hpp"
#include "impl/http/url.hpp"
#include "impl/ports/broker.hpp"

namespace lastseat::impl::live {

class LiveBroker : public Broker {
 public:
  // Connects now rather than at first use, to learn whether we can. Throws Unavailable.
  virtual Task<void> connect() = 0;
};

// amqp://[user:password@]host[:port][/virtual-host]. The publisher and each consumer have a
// connection of their own, made again when lost.
std::unique_ptr<LiveBroker> open_rabbitmq(EventLoop& loop, const Url& url);

}  // namespace lastseat::impl::live
