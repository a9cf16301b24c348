#include "cli/results/sweep_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/results/formats.hpp"
#include "cli/results/load_figures.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

std::string seeds_covered(const SweepSummary& summary) {
  const properties::Totals& totals = summary.totals;
  const properties::Shard& shard = summary.seeds.shard;
  if (!totals.last_seed) return "no seeds";
  if (totals.runs == 1) return fmt::format("seed {}", *totals.last_seed);
  return fmt::format("{} ({} to {}{})", traces::count_of(totals.runs, "seed"), summary.seeds[0],
                     *totals.last_seed,
                     shard.count > 1 ? fmt::format(", shard {}/{}", shard.index, shard.count) : "");
}

}  // namespace

void describe_sweep(Report& report, const SweepSummary& summary) {
  const properties::Totals& totals = summary.totals;
  const properties::SeedRange& seeds = summary.seeds;
  report.covered = seeds_covered(summary);
  // After an early failure the coverage means little, and would distract from the story.
  if (report.outcome.findings.empty() ||
      (summary.stopped != properties::Stopped::failure && totals.runs > 1)) {
    report.notes += coverage_notes(totals.coverage) + load_notes(totals.coverage) +
                    note("in all", {{traces::count_of(totals.coverage.tickets, "ticket"),
                                     traces::count_of(totals.statements, "SQL statement"),
                                     "digest " + traces::hex(totals.digest)}});
  }

  boost::json::object& details = report.details;
  details["runs"] = totals.runs;
  details["seeds"] = summary.open_ended ? boost::json::value() : boost::json::value(seeds.count);
  details["first_seed"] = seeds.first;
  details["last_seed"] =
      totals.last_seed ? boost::json::value(*totals.last_seed) : boost::json::value();
  details["shard"] = fmt::format("{}/{}", seeds.shard.index, seeds.shard.count);
  details["stopped"] = stopped_names.at(static_cast<std::size_t>(summary.stopped));
  details["statements"] = totals.statements;
  add_coverage(details, totals.coverage);
  details["load"] = json_of_load(totals.coverage);
  details["digest"] = traces::hex(totals.digest);
  details["buyers_pay"] = summary.buyers_pay;
  details["setup"] = summary.setup;
}

void describe_limits(Report& report, const sim::Target& target, std::vector<std::string> unjudged) {
  boost::json::object& lacks = report.details["not_judged"].emplace_object();
  for (const std::string& property : unjudged) lacks[property] = "the simulation";
  if (!unjudged.empty()) unjudged.front().insert(0, "from outside: ");
  report.notes += note("not judged", unjudged);
  std::vector<std::string> missing;
  for (const auto& [feature, lack] : target.missing_features()) {
    lacks[feature] = lack;
    missing.push_back(
        fmt::format("{}{} ({})", missing.empty() ? "not offered: " : "", feature, lack));
  }
  std::vector<std::string> faults;
  for (std::size_t fault = 0; fault < traces::fault_names.size(); ++fault) {
    if (!target.faults()[fault]) faults.emplace_back(traces::fault_names.at(fault));
  }
  report.notes += note("not judged", missing) + note("not injected", faults);
}

std::string patience_note(const sim::Scenario& scenario, const properties::Outcome& outcome) {
  const auto broken = [&](const properties::PropertyInfo& property) {
    return property.eventual && outcome.failure_of(property.name) != nullptr;
  };
  if (std::ranges::none_of(properties::all_properties(), broken)) return "";
  return note(
      "waited",
      {{fmt::format("{} after the last deadline; raise sale.settle_for if a job needs longer",
                    sim::format_duration(scenario.sale.settle_for))}});
}

properties::Shard parse_shard(std::string_view text, std::string_view source) {
  constexpr std::uint64_t most_shards = 1'000'000;
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    throw traces::BadInput(
        source, 0, fmt::format("expected I/N, such as 0/4, not \"{}\"", traces::printable(text)));
  }
  const std::uint64_t count = parse_number(text.substr(slash + 1), source, 1, most_shards);
  return {parse_number(text.substr(0, slash), source, 0, count - 1), count};
}

}  // namespace lastseat::cli
