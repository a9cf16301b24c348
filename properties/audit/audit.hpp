#pragma once

#include <span>
#include <string>
#include <vector>

#include "properties/sweep/outcome.hpp"
#include "traces/history/history.hpp"

namespace lastseat::properties {

struct Audit {
  struct Unjudged {
    std::string property;
    std::string lack;  // What the history would need, as "a \"drained\" line".
  };

  Outcome outcome;
  std::vector<Unjudged> unjudged;
};

// Judges the properties named, or if none is, all for which the history has the lines. Naming one
// for which it has not makes the outcome inconclusive. Throws traces::BadInput for an unknown name.
Audit audit(const traces::History& history, std::span<const std::string> properties = {});

}  // namespace lastseat::properties
