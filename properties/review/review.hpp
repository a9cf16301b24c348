#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "properties/sweep/finding.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

// The built-in scenarios that a review covers when none is named.
std::vector<std::string> core_designs();

struct Candidate {
  sim::Scenario scenario;
  std::string arguments;  // What follows "lastseat run" to get this scenario, quoted for a shell.
  std::string variation;  // What --vary set: "design.fence=none".
  // The row that this one is compared with.
  std::optional<std::size_t> baseline;
};

// A candidate for each value of "section.key=A,B", in place of each of `candidates`. Throws
// traces::BadInput.
std::vector<Candidate> vary(std::span<const Candidate> candidates, std::string_view variation);

// The command that searches `sale`, a variant of the candidate's scenario.
std::string check_command(const Candidate& candidate, const sim::Scenario& sale);

enum class Grade : std::uint8_t {
  unreviewed,     // The review was stopped first.
  not_exercised,  // No run gave the property anything to judge.
  unbroken,       // In the row's seeds.
  proved,         // Within the row's bounds, and also unbroken.
  violated,
};

// The bounds within which every behaviour was explored.
struct Proof {
  sim::Scenario sale;  // The row's scenario or a wider sale, with the bounds that finished.
  std::uint64_t executions = 0;
  Coverage coverage;
  std::string_view what;  // Of a wider sale.
};

struct ReviewRow {
  Candidate candidate;
  Totals swept;
  std::vector<Proof> proofs;  // At most one for each sale.
  std::vector<Finding> findings;
  std::string doubt;         // Why these runs show too little for any pass to count.
  std::string search_doubt;  // Why the last search that finished proves nothing.

  Grade grade(std::string_view property) const;
  // How many seeds gave it a case to judge.
  std::uint64_t seeds_judging(std::string_view property) const;
  // The first whose search gave it a case to judge.
  const Proof* proof_of(std::string_view property) const;
  const Finding* finding(std::string_view property) const;
};

struct Review {
  std::string command;  // That made it.
  std::uint64_t seeds = 0;
  std::vector<ReviewRow> rows;

  // Whether a variation changed the row's result. How far a search got in its time is no change.
  bool differs(const ReviewRow& row, std::string_view property) const;
};

struct ReviewOptions {
  unsigned jobs = 0;
  // For the whole review. Without it every seed is run.
  std::optional<std::chrono::microseconds> time;
  // Called many times a second, with what is being done. False interrupts.
  std::function<bool(const ReviewRow& row, std::string_view stage)> on_progress;
};

// Fills in the rows: sweeps each, shrinks what breaks, and searches each exhaustively.
void conduct(Review& review, const ReviewOptions& options);

std::string to_html(const Review& review);
std::string to_markdown(const Review& review);

}  // namespace lastseat::properties
