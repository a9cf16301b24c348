#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/results/report.hpp"
#include "properties/sweep/replay.hpp"

namespace lastseat::cli {

// Says whether the run was identical, where it first differed, and whether it still fails.
Report report_of(const properties::Replay& replay, const traces::Trace& recording,
                 const std::filesystem::path& path, const std::vector<std::string>& properties);

}  // namespace lastseat::cli
