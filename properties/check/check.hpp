#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "properties/check/exhaustive.hpp"
#include "properties/sweep/outcome.hpp"

// For bounded model checking of the real service, within a scenario's [check] bounds.
namespace lastseat::properties {

struct CheckOptions {
  std::vector<std::string> properties;  // Empty for all.
  unsigned jobs = 1;
  bool reduce = true;
  bool keep_going = false;  // Finish the search, and report each broken property once.
  std::optional<std::chrono::microseconds> time;
  std::optional<std::uint64_t> memory_bytes;  // Half of the machine's by default.
  // Called about ten times a second. Returns false to interrupt the search.
  std::function<bool(const exhaustive::Budget& searching, const exhaustive::SearchCounts& so_far)>
      on_progress;
};

struct CheckResult {
  using End = exhaustive::SearchResult::End;

  End end = End::complete;
  // The largest budgets that were searched to the end with nothing broken.
  std::vector<exhaustive::Budget> finished;
  exhaustive::SearchCounts counts;   // Over every budget searched.
  std::set<std::uint64_t> outcomes;  // Of the last one.
  std::vector<exhaustive::Counterexample> counterexamples;
  // Over every budget searched. A case counts only in the first execution to reach it. The other
  // counts include replayed prefixes, so they show only whether something happened at all.
  Coverage coverage;

  // Becomes the result of a further search, with the counts and coverage of both.
  void go_on_with(CheckResult further);
};

// The scenario cut down to the buyers and seats of its [check] section.
sim::Scenario within_bounds(sim::Scenario scenario);

// A variant of a scenario whose bounds can test what one seat and one order each cannot.
struct WiderSale {
  std::string_view what;  // "in groups"
  sim::Scenario scenario;
};
// One for the limit and one for groups, if the scenario allows them and its own bounds have one
// seat.
std::vector<WiderSale> wider_sales(const sim::Scenario& scenario);

// Deepens the budget step by step, so that the first counterexample is a small one.
CheckResult check(const sim::Scenario& scenario, const CheckOptions& options);

// With no findings yet.
Outcome outcome_of(const sim::Scenario& scenario, const CheckOptions& options,
                   const CheckResult& result);

// Saves and shrinks a counterexample, as for a failing seed.
Finding capture(const sim::Scenario& scenario, const exhaustive::Counterexample& counterexample,
                const CaptureOptions& options);

// "1 fault and 0 detours".
std::string in_words(const exhaustive::Budget& budget);

// What a complete search takes for granted, a sentence each.
const std::vector<std::string>& check_assumptions();

}  // namespace lastseat::properties
