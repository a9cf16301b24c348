#pragma once

#include <filesystem>

#include "sim/lockstep/process/descriptor.hpp"

namespace lastseat::sim::lockstep {

// A private folder that is removed with this object or, after SIGKILL, when the next one is made.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace lastseat::sim::lockstep
