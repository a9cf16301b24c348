#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "properties/judge.hpp"

namespace lastseat::cli {

// Lines for a report's `notes`. Figures that are zero are left out.
std::string load_notes(const properties::Coverage& coverage);

// The `load` of a JSON result: the sums that `merge` reads, and the figures that follow from them.
boost::json::object json_of_load(const properties::Coverage& coverage);

}  // namespace lastseat::cli
