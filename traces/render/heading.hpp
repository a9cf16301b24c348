#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traces/render/plot.hpp"

namespace lastseat::traces {

// The text that every rendering shows before and after the steps. All of it is printable.
struct Heading {
  std::string verdict;  // "VIOLATED no-double-sale"
  std::string message;
  std::string origin;  // The scenario, the seed, and how far the run was shrunk.
  std::vector<std::pair<std::string, std::string>> commands;  // A purpose, and what to type.
  std::vector<std::string> near_misses;
};

// `path` is where the trace is saved, if it is.
Heading heading_of(const Trace& trace, std::span<const Beat> plot, std::string_view path);

}  // namespace lastseat::traces
