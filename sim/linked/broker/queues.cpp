#include "sim/linked/broker/queues.hpp"

#include <algorithm>
#include <utility>

#include "impl/ports/sql.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::sim::broker {

void Queues::publish(const std::string& queue, Message message) {
  ready_[queue].emplace(++published_, std::move(message));
  deliver();
}

void Queues::consume(Channel channel, const std::string& queue, std::size_t prefetch,
                     Receiver receiver) {
  consumers_.push_back({channel, queue, prefetch, std::move(receiver)});
  deliver();
}

bool Queues::settle(Channel channel, Tag tag, bool requeued) {
  const auto consumer = std::ranges::find(consumers_, channel, &Consumer::channel);
  if (consumer == consumers_.end()) return false;
  auto delivery = consumer->outstanding.extract(tag);
  if (delivery.empty()) {
    close(channel);
    return false;
  }
  if (requeued) ready_[consumer->queue].insert(std::move(delivery.mapped()));
  deliver();
  return true;
}

void Queues::close(Channel channel) {
  const auto consumer = std::ranges::find(consumers_, channel, &Consumer::channel);
  if (consumer == consumers_.end()) return;
  for (auto& [tag, placed] : consumer->outstanding)
    ready_[consumer->queue].insert(std::move(placed));
  consumers_.erase(consumer);
  deliver();
}

void Queues::deliver() {
  const auto can_take = [this](const Consumer& consumer) {
    const bool has_room = consumer.prefetch == 0 || consumer.outstanding.size() < consumer.prefetch;
    return has_room && !ready_[consumer.queue].empty();
  };
  for (auto next = std::ranges::find_if(consumers_, can_take); next != consumers_.end();
       next = std::ranges::find_if(consumers_, can_take)) {
    Line& line = ready_[next->queue];
    Message& message = line.begin()->second;
    next->receiver(++next->last_tag, message);
    ++message.earlier_deliveries;
    next->outstanding.emplace(next->last_tag, std::move(*line.begin()));
    line.erase(line.begin());
    std::rotate(next, next + 1, consumers_.end());
  }
}

std::uint64_t Queues::state_hash() const {
  std::uint64_t hash = 0;
  const auto add = [&hash](std::uint64_t position, const Message& message) {
    hash = traces::hash_of(hash, position, message.id, impl::text_hash(message.body),
                           message.earlier_deliveries);
  };
  for (const auto& [queue, line] : ready_) {
    if (!line.empty()) hash = traces::mix(hash, impl::text_hash(queue));
    for (const auto& [position, message] : line) add(position, message);
  }
  for (const Consumer& consumer : consumers_) {
    hash = traces::hash_of(hash, consumer.channel, consumer.last_tag);
    for (const auto& [tag, placed] : consumer.outstanding) {
      add(traces::mix(tag, placed.first), placed.second);
    }
  }
  return hash;
}

}  // namespace lastseat::sim::broker
