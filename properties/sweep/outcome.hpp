#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "properties/judge.hpp"
#include "properties/sweep/finding.hpp"

namespace lastseat::properties {

enum class Verdict : std::uint8_t { holds, violated, inconclusive };
enum class Status : std::uint8_t { holds, violated, inconclusive, not_exercised };

std::string_view name_of(Verdict verdict);
std::string_view name_of(Status status);

// The result of a search, a replay or an audit.
struct Outcome {
  std::vector<std::string> judged;  // In the order of reports.
  Coverage coverage;
  std::vector<Finding> findings;
  std::string doubt;               // Why a pass would be inconclusive. Empty if it would not be.
  bool unfinished = false;         // Some of the work asked for was not done. `doubt` says why.
  std::vector<std::string> named;  // Those that the user asked about.

  // Notes the properties that the user named. A pass needs a case of every one of them.
  void require(std::span<const std::string> properties);

  Verdict verdict() const;
  Status status_of(std::string_view property) const;
  // Null if the property was not broken.
  const traces::Failure* failure_of(std::string_view property) const;
};

// The properties named, in the order of reports, or all of them if none is. Throws
// traces::BadInput for an unknown name.
std::vector<std::string> properties_judged(std::span<const std::string> named);

std::uint64_t count_in(const Coverage::Counts& counts, std::string_view name);

// "fresh-map (120 cases, 7 excused)", or only the name if nothing was counted.
std::string with_cases(const Coverage& coverage, std::string_view property);

// The chosen parts that never ran, as "design.key=part".
std::vector<std::string> parts_never_run(const Coverage& coverage);

// Why these runs showed too little for a pass to mean anything, or nothing if they did not.
std::string doubt_about(const Coverage& coverage, std::span<const std::string> judged,
                        bool buyers_pay);

// A sweep's outcome, with no findings yet. With `open_ended`, running out of time is finishing.
Outcome outcome_of(const sim::Scenario& scenario, const SweepOptions& options,
                   const SweepResult& result, bool open_ended = false);

}  // namespace lastseat::properties
