#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace lastseat::model {

// Why the specification cannot explain an event, with the earlier events that rule it out.
struct Mismatch {
  std::string message;
  std::vector<std::size_t> evidence;
};

using MaybeMismatch = std::optional<Mismatch>;

}  // namespace lastseat::model
