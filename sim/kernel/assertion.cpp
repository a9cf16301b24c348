#include "sim/kernel/assertion.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace lastseat::sim {

void fail_assertion(const char* condition, const char* file, int line) {
  const std::string seed = seed_in_progress ? " at seed " + std::to_string(*seed_in_progress) : "";
  std::fprintf(stderr,
               "lastseat: internal error%s: %s:%d: assertion failed: %s\n"
               "This is a bug in lastseat, and no verdict on the service.\n",
               seed.c_str(), file, line, condition);
  std::_Exit(4);
}

}  // namespace lastseat::sim
