#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <amqp.h>

#include "impl/live/net/url.hpp"
#include "impl/ports/broker.hpp"

namespace lastseat::impl::live {

// A connection to RabbitMQ with one channel, in confirm mode. Every call blocks, for a bounded
// time. After one throws Unavailable the object is of no more use.
class AmqpChannel {
 public:
  struct Received {
    std::uint64_t tag = 0;
    Delivery delivery;
  };

  // Heartbeats are sent only from within `receive`, so only a consumer can keep them up.
  AmqpChannel(const Url& url, bool heartbeats);

  bool is_alive() const;
  void declare(const std::string& queue);
  // Returns once the broker has confirmed that the message is in the queue.
  void publish(const std::string& queue, const std::string& body);

  void subscribe(const std::string& queue, int prefetch);
  std::optional<Received> receive(Duration patience);
  // Acknowledges a delivery, or puts it back in its queue.
  void settle(std::uint64_t tag, bool handled);

 private:
  struct Closer {
    void operator()(amqp_connection_state_t state) const { amqp_destroy_connection(state); }
  };

  void check_last_call();

  std::unique_ptr<amqp_connection_state_t_, Closer> state_;
};

}  // namespace lastseat::impl::live
