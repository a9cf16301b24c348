#include "properties/load.hpp"

#include <algorithm>

namespace lastseat::properties {
namespace {

traces::Time rounded_up(traces::Time time) {
  std::int64_t unit = 1;
  while (time.count() / 100 >= unit) unit *= 10;
  return traces::Time((time.count() + unit - 1) / unit * unit);
}

}  // namespace

void Histogram::add(traces::Time time, std::uint64_t count) {
  const traces::Time bound = rounded_up(time);
  const auto bucket = std::ranges::lower_bound(buckets_, bound, {}, &Bucket::first);
  if (bucket != buckets_.end() && bucket->first == bound) {
    bucket->second += count;
  } else {
    buckets_.emplace(bucket, bound, count);
  }
}

void Histogram::add(const Histogram& other) {
  if (buckets_.empty()) return void(buckets_ = other.buckets_);
  for (const auto& [time, count] : other.buckets_) add(time, count);
}

std::uint64_t Histogram::count() const {
  std::uint64_t total = 0;
  for (const auto& [time, count] : buckets_) total += count;
  return total;
}

traces::Time Histogram::percentile(unsigned percent) const {
  const std::uint64_t rank = (count() * percent + 99) / 100;
  std::uint64_t seen = 0;
  for (const auto& [time, count] : buckets_) {
    seen += count;
    if (seen >= rank) return time;
  }
  return {};
}

void Load::add(const Load& other) {
  busy_seconds += other.busy_seconds;
  requests += other.requests;
  served += other.served;
  shed += other.shed;
  limited += other.limited;
  retries += other.retries;
  buyers += other.buyers;
  bots += other.bots;
  bot_tickets += other.bot_tickets;
  hold_latency.add(other.hold_latency);
  lock_waits.add(other.lock_waits);
}

double Load::per_second(std::uint64_t count) const {
  return busy_seconds == 0 ? 0 : static_cast<double>(count) / static_cast<double>(busy_seconds);
}

}  // namespace lastseat::properties
