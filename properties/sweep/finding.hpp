#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "properties/sweep/shrink.hpp"
#include "properties/sweep/sweep.hpp"

namespace lastseat::properties {

// A broken property, with all that a report says of it.
struct Finding {
  traces::Failure failure;
  std::vector<traces::Failure> also;  // What else the same run broke, before it was shrunk.
  std::optional<std::uint64_t> seed;
  std::string reproduce;  // The command that finds it again.
  std::optional<traces::Trace> trace;
  std::filesystem::path path;  // Where the trace is, if it was saved.
  // The evidence in a history that was read from a file: each line's number and text.
  std::vector<std::pair<std::size_t, std::string>> lines;
  bool confirmed = true;  // False if `trace` is of a run that could not be repeated.
  // In such a history, the property's later violations: each one's message and lines.
  std::vector<std::pair<std::string, std::vector<std::size_t>>> others;
};

struct CaptureOptions {
  std::filesystem::path folder;  // Where to save the trace. Nothing is saved if it is empty.
  std::string reproduce;
  ShrinkOptions shrinking;
  std::filesystem::path input;  // The trace that the run came from, which is never written over.
};

// Records the run that breaks `property`, saves it, shrinks it, and saves it again. If the inputs
// do not break the property after all, the finding has no trace and says so.
Finding capture(const sim::Scenario& scenario, const RunInputs& inputs,
                const traces::Failure& failure, const CaptureOptions& options);

// The same, for what a sweep with these options found. Unless the sweep kept going, the finding is
// of the gravest judged property that the shrunk run breaks.
Finding capture(const sim::Scenario& scenario, const SweepOptions& sweep,
                const FailingSeed& failing, const CaptureOptions& options);

// Records a seed that passes, and saves it in the folder. Returns its path.
std::filesystem::path save_passing(const sim::Scenario& scenario, const SweepOptions& sweep,
                                   std::uint64_t seed, const CaptureOptions& options);

std::uint32_t fault_count(const traces::Trace& trace);

}  // namespace lastseat::properties
