#pragma once

#include <vector>

#include "cli/frame/command.hpp"

namespace lastseat::cli {

Command run_command();
Command replay_command();
Command show_command();
Command check_command();
Command review_command();
Command provider_command();
Command drive_command();
Command audit_command();
Command sql_command();
Command list_command();
Command merge_command();
Command init_command();
Command walk_command();

// In the order of --help.
inline std::vector<Command> all_commands() {
  return {
      run_command(),      replay_command(), show_command(),  check_command(), review_command(),
      provider_command(), drive_command(),  audit_command(), sql_command(),   list_command(),
      merge_command(),    init_command(),   walk_command(),
  };
}

}  // namespace lastseat::cli
