#pragma once

#include <fstream>
#include <string>

namespace lastseat {

// The peak since it was last reset, in kilobytes.
inline double peak_memory_kb() {
  std::ifstream status("/proc/self/status");
  double peak = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> peak;
  }
  return peak;
}

inline void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

}  // namespace lastseat
