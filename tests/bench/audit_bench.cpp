#include <iterator>
#include <string>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "properties/audit/audit.hpp"
#include "traces/history/timestamp.hpp"

namespace lastseat::properties {
namespace {

// Four lines for each sale, in an order that is far from that of time.
std::string exported_sales(std::int64_t sales) {
  std::string lines;
  for (std::int64_t index = 0; index < sales; ++index) {
    const std::int64_t sale = index * 7919 % sales;
    const auto at = [&](int seconds) {
      return traces::iso_timestamp(std::chrono::seconds(1'772'355'600 + sale + seconds));
    };
    fmt::format_to(
        std::back_inserter(lines),
        R"({{"time":"{1}","kind":"held","booking":{0},"buyer":"user-{0}","seat":"S{0}","expires":"{2}"}}
{{"time":"{3}","kind":"payment-created","booking":{0},"payment":"pi_{0}"}}
{{"time":"{4}","kind":"charged","booking":{0},"payment":"pi_{0}","amount":5000,"currency":"eur"}}
{{"time":"{5}","kind":"ticket-issued","booking":{0},"ticket":{0},"seat":"S{0}"}}
)",
        sale, at(0), at(600), at(30), at(31), at(32));
  }
  return lines + R"({"time":"2030-01-01T00:00:00Z","kind":"drained"})";
}

void audit_a_million_lines(benchmark::State& state) {
  constexpr std::int64_t sales = 250'000;
  const std::string lines = exported_sales(sales);
  for ([[maybe_unused]] auto round : state) {
    const Outcome outcome = audit(traces::parse_history(lines, "bench")).outcome;
    if (outcome.verdict() != Verdict::holds || outcome.coverage.tickets != sales)
      state.SkipWithError("the sales were misjudged");
  }
  state.SetItemsProcessed(state.iterations() * sales * 4);
}
BENCHMARK(audit_a_million_lines)->Unit(benchmark::kSecond);

// One buyer's `bookings`, each with `seats` tickets, under a limit that allows them all.
std::string one_buyers_sales(std::int64_t bookings, std::int64_t seats) {
  std::string lines = R"({"kind":"sale","price":1,"limit":1000000})"
                      "\n";
  for (std::int64_t booking = 0; booking < bookings; ++booking) {
    std::string names;
    for (std::int64_t seat = booking * seats; seat < (booking + 1) * seats; ++seat) {
      names += fmt::format(R"({}"S{}")", names.empty() ? "" : ",", seat);
      lines += fmt::format(
          R"({{"time":30,"kind":"ticket-issued","booking":{0},"ticket":{1},"seat":"S{1}"}})"
          "\n",
          booking, seat);
    }
    lines += fmt::format(
        R"({{"time":10,"kind":"held","booking":{0},"buyer":1,"seats":[{1}],"expires":610}}
{{"time":20,"kind":"charged","booking":{0},"amount":{2}}}
)",
        booking, names, seats);
  }
  return lines + R"({"time":1000,"kind":"drained"})";
}

// Tickets a second should be much the same at each size.
void audit_one_buyer(benchmark::State& state) {
  const std::string lines = one_buyers_sales(state.range(0), state.range(1));
  for ([[maybe_unused]] auto round : state) {
    if (audit(traces::parse_history(lines, "bench")).outcome.verdict() != Verdict::holds)
      state.SkipWithError("the sales were misjudged");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0) * state.range(1));
}
BENCHMARK(audit_one_buyer)
    ->ArgNames({"bookings", "seats"})
    ->Args({5000, 1})
    ->Args({50'000, 1})
    ->Args({1, 999})
    ->Args({1, 9990})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace lastseat::properties
