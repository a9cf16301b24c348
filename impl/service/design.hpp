#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "impl/ports/time.hpp"

namespace lastseat::impl {

using Setting = std::variant<bool, std::int64_t, Duration, std::string>;

// One key of a scenario's [design] section.
struct DesignKey {
  struct Part {
    std::string name;
    std::string help;
    bool flawed = false;
  };

  std::string name;
  std::string help;
  Setting fallback;         // The default, which also gives the key's type.
  std::vector<Part> parts;  // The words that a text key accepts.
  std::int64_t least = 0;   // Bounds of a number, or of a duration in microseconds.
  std::int64_t most = 0;
};

// Every key, with every part registered so far.
std::vector<DesignKey> design_keys();

// Names the keys at fault and says why they make no sense, alone or together.
class BadDesign : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The choice of parts: the keys that differ from their defaults, or were set anyway.
using Design = std::map<std::string, Setting, std::less<>>;

}  // namespace lastseat::impl
