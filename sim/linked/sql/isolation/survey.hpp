#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>

#include "sim/linked/sql/isolation/spec.hpp"

namespace lastseat::sim::sql::isolation {

// Each construct of the spec that is refused before it runs, with its line.
std::set<std::pair<std::size_t, std::string>> unsupported_in(const Spec& spec);

}  // namespace lastseat::sim::sql::isolation
