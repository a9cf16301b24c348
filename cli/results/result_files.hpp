#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cli/frame/command.hpp"

namespace lastseat::cli {

// The result files that a command line names. They are read from the raw arguments, so that even a
// command that fails to parse does not leave an earlier pass for CI to find.
class ResultFiles {
 public:
  ResultFiles(std::span<const Command> commands, std::span<const char* const> argv);

  // Makes the results that are already there inconclusive. Other files are left alone.
  void withdraw(const std::string& reason) const;

 private:
  std::string command_;
  std::filesystem::path json_;
  std::filesystem::path junit_;
};

// Throws traces::BadInput if the command would write over a file that it was given to read.
void refuse_output_over_input(const Command& command, const Arguments& arguments);

}  // namespace lastseat::cli
