#include "cli/results/load_figures.hpp"

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cli/results/report.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

using properties::Histogram;

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string percentile_text(const Histogram& times, unsigned percent) {
  const auto micros = static_cast<double>(times.percentile(percent).count());
  return micros < 1e6 ? fmt::format("{:g} ms", micros / 1e3) : fmt::format("{:g} s", micros / 1e6);
}

std::string spread_of(const Histogram& times) {
  return fmt::format("p50 {}, p90 {}, p99 {}, max {}", percentile_text(times, 50),
                     percentile_text(times, 90), percentile_text(times, 99),
                     percentile_text(times, 100));
}

std::string rate_text(double rate) {
  return rate < 100 ? fmt::format("{:.1f}", rate)
                    : traces::with_commas(static_cast<std::uint64_t>(std::llround(rate)));
}

boost::json::object json_of_times(const Histogram& times) {
  boost::json::object counts;
  for (const auto& [time, count] : times.buckets()) counts[std::to_string(time.count())] = count;
  return {{"count", times.count()},
          {"p50", times.percentile(50).count()},
          {"p90", times.percentile(90).count()},
          {"p99", times.percentile(99).count()},
          {"max", times.percentile(100).count()},
          {"counts", std::move(counts)}};
}

}  // namespace

std::string load_notes(const properties::Coverage& coverage) {
  const properties::Load& load = coverage.load;
  if (load.requests == 0) return "";
  std::vector<std::string> items = {
      fmt::format("in simulated time: goodput {} of {} requests a busy second",
                  rate_text(load.goodput_per_second()), rate_text(load.offered_per_second()))};
  for (const auto& [what, count] :
       {std::pair("shed", load.shed), {"rate-limited", load.limited}, {"retries", load.retries}}) {
    if (count > 0) items.push_back(fmt::format("{} ({})", what, traces::with_commas(count)));
  }
  if (load.hold_latency.count() > 0) {
    items.push_back(fmt::format("hold latency ({})", spread_of(load.hold_latency)));
  }
  if (const std::uint64_t waits = load.lock_waits.count(); waits > 0) {
    items.push_back(
        fmt::format("{} ({})", traces::count_of(waits, "lock wait"), spread_of(load.lock_waits)));
  }
  if (load.bots > 0) {
    items.push_back(fmt::format("bots were {:.1f}% of buyers and got {:.1f}% of seats",
                                100 * share_of(load.bots, load.buyers),
                                100 * share_of(load.bot_tickets, coverage.tickets)));
  }
  return note("load", items);
}

boost::json::object json_of_load(const properties::Coverage& coverage) {
  const properties::Load& load = coverage.load;
  return {{"time", "simulated"},
          {"busy_seconds", load.busy_seconds},
          {"requests", load.requests},
          {"served", load.served},
          {"offered_per_second", load.offered_per_second()},
          {"goodput_per_second", load.goodput_per_second()},
          {"shed", load.shed},
          {"rate_limited", load.limited},
          {"retries", load.retries},
          {"hold_latency_us", json_of_times(load.hold_latency)},
          {"lock_waits_us", json_of_times(load.lock_waits)},
          {"buyers", load.buyers},
          {"bots", load.bots},
          {"bot_tickets", load.bot_tickets},
          {"bot_share_of_seats", share_of(load.bot_tickets, coverage.tickets)}};
}

}  // namespace lastseat::cli
