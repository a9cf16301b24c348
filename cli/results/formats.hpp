#pragma once

#include <span>
#include <string>

#include <boost/json/object.hpp>

#include "cli/results/report.hpp"

namespace lastseat::cli {

inline constexpr int result_schema_version = 1;

boost::json::object json_preamble(std::string_view command);

boost::json::object json_of(const Report& report);

void add_coverage(boost::json::object& details, const properties::Coverage& coverage);

std::string json_line(const boost::json::object& object);

// One suite for each report, and in it one test case for each property.
std::string junit_of(std::span<const Report> reports);

std::string text_of(const Report& report, bool colour);

// The story, or as much as is known without a trace.
std::string text_of(const properties::Finding& finding, bool colour);

}  // namespace lastseat::cli
