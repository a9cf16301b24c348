#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/options.hpp"
#include "cli/results/shard_result.hpp"
#include "properties/sweep/runner.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

using Shards = std::map<std::uint64_t, ShardResult>;

// Empty if both are parts of one sweep.
std::string_view mismatch_of(const ShardResult& one, const ShardResult& other) {
  const properties::SeedRange& seeds = one.summary.seeds;
  if (one.build != other.build) return "build of lastseat";
  if (one.summary.setup != other.summary.setup) return "scenario, or other flags";
  if (seeds.shard.count != other.summary.seeds.shard.count) return "number of shards";
  if (seeds.first != other.summary.seeds.first || seeds.count != other.summary.seeds.count) {
    return "range of seeds";
  }
  return "";
}

Shards read_shards(const Arguments& arguments) {
  Shards shards;
  for (const std::filesystem::path& path : files_from(arguments.all("RESULT"), "result.json")) {
    const ShardResult shard = read_shard_result(path);
    const ShardResult& first = shards.empty() ? shard : shards.begin()->second;
    if (const std::string_view mismatch = mismatch_of(shard, first); !mismatch.empty()) {
      throw traces::BadInput(path.string(), 0,
                             fmt::format("not of the same sweep as {}: it has another {}",
                                         first.path.string(), mismatch));
    }
    const properties::Shard& which = shard.summary.seeds.shard;
    if (const auto [same, added] = shards.emplace(which.index, shard); !added) {
      throw traces::BadInput(path.string(), 0,
                             fmt::format("shard {}/{} is also in {}", which.index, which.count,
                                         same->second.path.string()));
    }
  }
  return shards;
}

// Empty if every shard did all that it was asked to.
std::string gap_in(const Shards& shards) {
  using enum properties::Stopped;
  const std::uint64_t count = shards.begin()->second.summary.seeds.shard.count;
  for (std::uint64_t index = 0; shards.size() < count; ++index) {
    if (shards.contains(index)) continue;
    const std::uint64_t others = count - shards.size() - 1;
    return fmt::format(
        "shard {}/{} is missing{}", index, count,
        others > 0 ? fmt::format(", with {}", traces::count_of(others, "other")) : "");
  }
  for (const auto& [index, shard] : shards) {
    const SweepSummary& summary = shard.summary;
    if (summary.stopped == finished || (summary.stopped == time && summary.open_ended)) continue;
    return fmt::format("shard {}/{} {}", index, count,
                       summary.stopped == failure ? "stopped at a failure"
                       : summary.stopped == time  ? "ran out of time"
                                                  : "was interrupted");
  }
  return "";
}

// Each broken property once, at its lowest seed, and the lowest of all first.
std::vector<properties::Finding> lowest_findings(const Shards& shards) {
  std::vector<properties::Finding> all;
  for (const auto& [index, shard] : shards)
    all.insert(all.end(), shard.findings.begin(), shard.findings.end());
  std::ranges::sort(all, {}, [](const properties::Finding& finding) {
    return std::pair(finding.seed, properties::rank_of(finding.failure.property));
  });
  std::set<std::string> seen;
  std::erase_if(all, [&](const auto& each) { return !seen.insert(each.failure.property).second; });
  return all;
}

ExitCode merge_shards(const Arguments& arguments) {
  const Shards shards = read_shards(arguments);
  const ShardResult& first = shards.begin()->second;
  SweepSummary whole = first.summary;
  whole.totals = {};
  for (const auto& [index, shard] : shards) {
    whole.totals.add(shard.summary.totals);
    whole.stopped = std::max(whole.stopped, shard.summary.stopped);
  }
  if (shards.size() < whole.seeds.shard.count) whole.stopped = properties::Stopped::interrupted;
  whole.seeds.shard = {};

  Report report{.command = "merge", .scenario = first.scenario};
  properties::Outcome& outcome = report.outcome;
  outcome.judged = first.judged;
  outcome.coverage = whole.totals.coverage;
  outcome.findings = lowest_findings(shards);
  const std::string gap = gap_in(shards);
  outcome.doubt = gap.empty()
                      ? properties::doubt_about(outcome.coverage, outcome.judged, whole.buyers_pay)
                      : gap;
  outcome.require(first.named);
  if (!gap.empty() && !outcome.findings.empty()) report.notes = note("unfinished", {{gap}});
  describe_sweep(report, whole);
  report.covered += " in " + traces::count_of(shards.size(), "shard");
  report.notes += note("swept by", {{"lastseat " + first.build}});
  report.details["swept_by"] = first.build;
  return deliver(report, arguments);
}

}  // namespace

Command merge_command() {
  return {
      "merge",
      "Join the JSON results of a sweep's shards",
      {{"RESULT", "", "A shard's result.json, or a folder of them", Option::Count::at_least_one},
       json_option,
       junit_option},
      R"(  lastseat run --shard 0/2 --out shards/0
  lastseat run --shard 1/2 --out shards/1
  lastseat merge shards)",
      merge_shards};
}

}  // namespace lastseat::cli
