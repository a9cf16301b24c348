#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lastseat::sim::broker {

struct Message {
  std::uint64_t id = 0;  // The publisher's name for this copy.
  std::string body;
  std::uint32_t earlier_deliveries = 0;
};

// RabbitMQ's durable queues, with manual acknowledgements and one consumer to a channel. A plain
// object: a publish that returns is confirmed.
class Queues {
 public:
  // Named by whoever opens it, and never opened twice.
  using Channel = std::uint64_t;
  // Counts a channel's deliveries, from 1.
  using Tag = std::uint64_t;
  // Is called from within the call that made the delivery possible, and must not call back.
  using Receiver = std::function<void(Tag, const Message&)>;

  void publish(const std::string& queue, Message message);

  // A prefetch of zero is no limit.
  void consume(Channel channel, const std::string& queue, std::size_t prefetch, Receiver receiver);
  // Each is false if the channel is closed. A tag that is not outstanding closes it.
  bool acknowledge(Channel channel, Tag tag) { return settle(channel, tag, false); }
  bool requeue(Channel channel, Tag tag) { return settle(channel, tag, true); }
  // Requeues all that the channel has not acknowledged, each in its original position.
  void close(Channel channel);

  std::uint64_t state_hash() const;

 private:
  // Messages by the order in which they were published.
  using Line = std::map<std::uint64_t, Message>;

  struct Consumer {
    Channel channel;
    std::string queue;
    std::size_t prefetch;
    Receiver receiver;
    Tag last_tag = 0;
    std::map<Tag, Line::value_type> outstanding;
  };

  bool settle(Channel channel, Tag tag, bool requeued);
  void deliver();

  std::uint64_t published_ = 0;
  std::map<std::string, Line> ready_;
  std::vector<Consumer> consumers_;  // Whoever has waited longest comes first.
};

}  // namespace lastseat::sim::broker
