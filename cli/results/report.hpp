#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <boost/json/object.hpp>

#include "cli/frame/command.hpp"
#include "properties/sweep/outcome.hpp"

// The one way in which commands give a verdict: as text or JSON, as JUnit, and as an exit code.
namespace lastseat::cli {

struct Report {
  std::string command;
  std::string scenario;  // Or whatever else was judged.
  properties::Outcome outcome;
  std::string covered;           // What was tried, for the headline: "10,000 seeds (1 to 10,000)".
  std::string notes;             // Whole lines to print under the headline.
  boost::json::object details;   // The command's own JSON fields.
  std::filesystem::path folder;  // Where result.json goes, if anywhere.
};

// Call before long work. Writes result.json and --junit as inconclusive, so that a bad path is
// refused at once, and a killed process leaves no older pass behind.
void announce(Report report, const Arguments& arguments);

// Obeys --json, --junit, --expect and --property.
ExitCode deliver(Report report, const Arguments& arguments);

// Several reports as one result, which lists them under `key`.
ExitCode deliver(std::span<const Report> reports, std::string_view key, const Arguments& arguments);

// For properties::capture: saves in --out, shows the shrinker's progress, and obeys Ctrl-C. The
// progress line goes when the options do.
properties::CaptureOptions capture_options(const Arguments& arguments, std::string reproduce);

// Lines for `notes`: the faults that fired, the situations reached, the replies to holds.
std::string coverage_notes(const properties::Coverage& coverage);

// A line for `notes`, wrapped at its commas.
std::string note(std::string_view label, std::span<const std::string> items);

}  // namespace lastseat::cli
