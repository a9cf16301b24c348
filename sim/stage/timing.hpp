#pragma once

#include <array>
#include <chrono>

#include "impl/ports/time.hpp"
#include "sim/kernel/chooser.hpp"

// How long messages take, and how wrong clocks are, on every stage that has a virtual clock.
namespace lastseat::sim {

using namespace std::chrono_literals;

inline constexpr Topic latency_topic(Nature::timing, "latency");
inline constexpr Topic delay_topic(Nature::timing, "delay");
inline constexpr Topic route_topic(Nature::timing, "route");
inline constexpr Topic downtime_topic(Nature::timing, "downtime");
inline constexpr Topic skew_topic(Nature::timing, "skew");

// One way, inside a data centre. The tail is long enough for one request to pass another.
inline constexpr std::array<impl::Duration, 8> latencies = {250us, 100us,  150us, 400us,
                                                            700us, 1500us, 4ms,   12ms};
// Of a message that a fault holds up, and of a pause.
inline constexpr std::array<impl::Duration, 5> usual_delays = {30ms, 300ms, 2s, 7s, 15s};
inline constexpr std::array<impl::Duration, 4> downtimes = {2s, 50ms, 30s, 3min};
// Of `faults.max_skew`.
inline constexpr std::array skew_divisors = {1, 4, 60};

inline Question latency_question(Name message, std::uint64_t task) {
  return {message, latency_topic, latencies.size(), 350, task};
}
inline Question delay_question(Name place, std::size_t lengths) {
  return {place / "delay", delay_topic, static_cast<std::uint32_t>(lengths), 750};
}
inline Question route_question(Name request, std::uint32_t instances) {
  return {request / "route", route_topic, instances, 300};
}
inline Question downtime_question(Name crash) {
  return {crash / "downtime", downtime_topic, downtimes.size(), 400};
}
inline Question skew_question(Name place) {
  return {place / "skew", skew_topic, skew_divisors.size(), 400};
}

}  // namespace lastseat::sim
