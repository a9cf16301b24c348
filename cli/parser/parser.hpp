#pragma once

#include <optional>
#include <span>

#include "cli/frame/command.hpp"

namespace lastseat::cli {

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
};

// Gives nothing if it has answered --help or --version itself. Throws traces::BadInput.
std::optional<Invocation> parse_command_line(std::span<const Command> commands, int argc,
                                             const char* const* argv);

}  // namespace lastseat::cli
