#pragma once

#include <functional>
#include <string>

#include "impl/ports/sql.hpp"
#include "impl/ports/task.hpp"

namespace lastseat::impl {

struct Delivery {
  std::string body;
  bool redelivered = false;  // True means that it may have been seen; false proves nothing.
};

// Durable queues of persistent messages, as RabbitMQ keeps them.
class Broker {
 public:
  using Handler = std::function<Task<void>(Delivery)>;

  virtual ~Broker() = default;

  // Ends when the broker confirms the message. Throws Unavailable if it does not.
  virtual Task<void> publish(std::string queue, std::string body, Site site = Site::here()) = 0;

  // Hands deliveries to `handler`, at most `prefetch` at a time, for as long as the instance
  // lives. Each is acknowledged when the handler returns, and requeued a second after it throws
  // Unavailable or SqlError.
  virtual void consume(std::string queue, int prefetch, Handler handler) = 0;
};

}  // namespace lastseat::impl
