#pragma once

#include <span>
#include <string>

#include <boost/json/object.hpp>

#include "cli/results/report.hpp"

namespace lastseat::cli {

inline constexpr int result_schema_version = 1;

// What every JSON result starts with: its schema, the command, the version and the revision.
boost::json::object json_preamble(std::string_view command);

boost::json::object json_of(const Report& report);

// Adds `tickets`, `holds`, `faults_fired`, `reached`, `hold_replies` and `exercised`.
void add_coverage(boost::json::object& details, const properties::Coverage& coverage);

// One line of valid UTF-8.
std::string json_line(const boost::json::object& object);

// One suite for each report, and in it one test case for each property.
std::string junit_of(std::span<const Report> reports);

std::string text_of(const Report& report, bool colour);

// The story, or as much as is known without a trace.
std::string text_of(const properties::Finding& finding, bool colour);

}  // namespace lastseat::cli
