#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace lastseat::cli {

bool under_debugger();

// Only under a debugger.
void stop_in_debugger();

// The shell command that runs this program, with these words after it, under gdb, and selects the
// service's own frame when it stops at this line.
std::string gdb_command(std::string_view arguments, const std::filesystem::path& file,
                        std::uint32_t line);

}  // namespace lastseat::cli
