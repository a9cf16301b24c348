#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/results/sweep_report.hpp"

namespace lastseat::cli {

struct ShardResult {
  std::filesystem::path path;
  std::string build;  // Version and revision.
  std::string scenario;
  std::vector<std::string> judged;
  std::vector<std::string> named;             // With --property.
  std::vector<properties::Finding> findings;  // With their traces, where those can be found.
  SweepSummary summary;
};

// Throws traces::BadInput.
ShardResult read_shard_result(const std::filesystem::path& path);

}  // namespace lastseat::cli
