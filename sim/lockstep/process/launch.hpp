#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <sys/types.h>

namespace lastseat::sim::lockstep {

// Which system calls stop a traced process for the tracer to see.
struct Traps {
  bool time = false;     // Reading a clock, waiting for one, and asking for random bytes.
  bool network = false;  // Naming an address; with `time`, also opening a file to read.
  bool user = false;     // Asking who it runs as.

  auto operator<=>(const Traps&) const = default;
};

struct Launch {
  std::vector<std::string> words;  // The first is a path.
  std::filesystem::path folder;
  std::map<std::string, std::string> environment;  // Set over ours.
};

// Starts a process that the calling thread traces, and that dies with that thread. Its output is
// appended to `log`. Throws traces::BadInput if tracing is forbidden.
pid_t launch_traced(const Launch& launch, const std::filesystem::path& log, Traps traps);

}  // namespace lastseat::sim::lockstep
