#include "cli/frame/debugger.hpp"

#include <csignal>
#include <fstream>

#include <fmt/format.h>

#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

// Walks out through the testbed's frames, to the first coroutine that is not part of a port.
constexpr std::string_view select_service_frame =
    "python f = gdb.newest_frame(); "
    "frames = [f] + [(f := f.older()) for _ in range(40) if f.older()]; "
    "own = [f for f in frames if \"Frame *\" in (f.name() or \"\") and not f.name().startswith("
    "(\"lastseat::sim::\", \"lastseat::impl::Database::\", \"lastseat::impl::Transaction::\"))]; "
    "own and own[0].select()";

}  // namespace

bool under_debugger() {
  std::ifstream status("/proc/self/status");
  int tracer = 0;
  for (std::string word; status >> word;) {
    if (word == "TracerPid:") status >> tracer;
  }
  return tracer != 0;
}

void stop_in_debugger() { std::raise(SIGTRAP); }

std::string gdb_command(std::string_view arguments, const std::filesystem::path& file,
                        std::uint32_t line) {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  // g++ 12 puts most of a coroutine on its closing brace, so gdb is told which line to show.
  const std::string list =
      fmt::format("list {}:{}", traces::printable(file.filename().string()), line);
  return fmt::format("gdb -q -ex run -ex {} -ex frame -ex {} --args {} {}",
                     traces::shell_word(select_service_frame), traces::shell_word(list),
                     traces::shell_word(program.empty() ? "lastseat" : program.string()),
                     arguments);
}

}  // namespace lastseat::cli
