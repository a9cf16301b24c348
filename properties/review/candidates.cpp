#include <string>
#include <vector>

#include <fmt/format.h>

#include "properties/review/review.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

constexpr std::size_t most_rows = 200;

// At the commas that are outside any TOML list.
std::vector<std::string> split_values(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char letter : list) {
    depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  return values;
}

}  // namespace

std::vector<std::string> core_designs() {
  return {"default",
          "for-update",
          "version",
          "redis",
          "serializable",
          "replica-map",
          "failover-synchronous",
          "authorise-then-capture",
          "synchronized",
          "hot-seat",
          "read-then-write",
          "synchronized-two-instances",
          "row-count-ignored",
          "conflict-as-500",
          "redis-unfenced",
          "redis-ttl",
          "redis-ttl-fenced",
          "serializable-no-retry",
          "write-skew",
          "replica-decides",
          "failover-asynchronous",
          "webhook-not-idempotent",
          "late-payment-confirms",
          "late-payment-ignored",
          "claim-then-work"};
}

std::vector<Candidate> vary(std::span<const Candidate> candidates, std::string_view variation) {
  const std::size_t equals = variation.find('=');
  const std::vector<std::string> values = split_values(variation.substr(equals + 1));
  if (equals == std::string_view::npos || values.size() < 2) {
    throw traces::BadInput(
        "--vary", 0, "give a key and at least two values, as in design.fence=unique-index,none");
  }
  if (candidates.size() * values.size() > most_rows) {
    throw traces::BadInput("--vary", 0,
                           fmt::format("that makes more than the limit of {} rows", most_rows));
  }
  std::vector<Candidate> varied;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    for (const std::string& value : values) {
      const std::string assignment = fmt::format("{}={}", variation.substr(0, equals), value);
      Candidate& candidate = varied.emplace_back(candidates[index]);
      sim::set_key(candidate.scenario, assignment, "--vary");
      candidate.arguments += " --set " + traces::shell_word(assignment);
      candidate.variation += (candidate.variation.empty() ? "" : ", ") + assignment;
      candidate.baseline = candidate.baseline.value_or(index) * values.size();
    }
  }
  return varied;
}

}  // namespace lastseat::properties
