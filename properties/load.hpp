#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "traces/event.hpp"

namespace lastseat::properties {

// Counts lengths of time, each rounded up to two significant digits of microseconds.
class Histogram {
 public:
  using Bucket = std::pair<traces::Time, std::uint64_t>;

  void add(traces::Time time, std::uint64_t count = 1);
  void add(const Histogram& other);
  void clear() { buckets_.clear(); }

  std::uint64_t count() const;
  // The least time that `percent` of the lengths do not exceed. Zero if there are none.
  traces::Time percentile(unsigned percent) const;
  const std::vector<Bucket>& buckets() const { return buckets_; }

  bool operator==(const Histogram&) const = default;

 private:
  std::vector<Bucket> buckets_;
};

// The load on the service over any number of runs, in simulated time. The order in which runs are
// added does not matter. The last buyers and the organiser are left out.
struct Load {
  std::uint64_t busy_seconds = 0;  // Seconds in which some buyer asked for something.
  std::uint64_t requests = 0;
  std::uint64_t served = 0;   // Answered in time, and with neither a 429 nor a 5xx.
  std::uint64_t shed = 0;     // Refused for load alone.
  std::uint64_t limited = 0;  // Refused with 429.
  std::uint64_t retries = 0;  // Asked again after a request on the same route was not served.
  std::uint64_t buyers = 0;   // Bots included.
  std::uint64_t bots = 0;
  std::uint64_t bot_tickets = 0;
  Histogram hold_latency;  // Of holds that were served or given up on.
  Histogram lock_waits;

  double offered_per_second() const { return per_second(requests); }
  double goodput_per_second() const { return per_second(served); }
  void add(const Load& other);

  bool operator==(const Load&) const = default;

 private:
  double per_second(std::uint64_t count) const;
};

}  // namespace lastseat::properties
