#pragma once

#include <functional>
#include <string>

#include "sim/linked/sql/isolation/run.hpp"

namespace lastseat::sim::sql::isolation {

// Why it would prove little that `check_never` found no row, or nothing if there is no reason. The
// other arguments are those that gave `result`.
std::string doubt_about(const NeverResult& result, const Spec& spec, const std::string& query,
                        const Options& options = {}, const std::function<bool()>& stopped = {});

}  // namespace lastseat::sim::sql::isolation
