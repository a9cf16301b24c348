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

}  // namespace
}  // namespace lastseat::properties
