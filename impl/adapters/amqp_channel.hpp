#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <amqp.h>

#include "impl/http/url.hpp"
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

  explicit AmqpChannel(const Url& url);

  // rabbitmq-c has no thread of its own, so a publisher must call this every few seconds. It sends
  // a heartbeat if one is due, and reads what has come.
  void attend();
  // Why the broker takes no messages for now, as when it is short of memory. Empty if it does.
  const std::string& blocked() const { return blocked_; }

  void declare(const std::string& queue);
  // True once the broker has confirmed that the message is in the queue. False if it is blocked.
  bool publish(const std::string& queue, const std::string& body);

  void subscribe(const std::string& queue, int prefetch);
  std::optional<Received> receive(Duration patience);
  // Acknowledges a delivery, or puts it back in its queue.
  void settle(std::uint64_t tag, bool handled);

 private:
  void check_last_call();
  bool take_frame(Duration patience);
  bool await_confirmation();

  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  std::set<std::string> declared_;
  std::string blocked_;
  bool unconfirmed_ = false;
};

}  // namespace lastseat::impl::live
