#include "cli/frame/debugger.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "traces/text.hpp"

namespace lastseat::cli {
namespace {

// Walks out through the testbed's frames, to the first coroutine that is not part of a port.
constexpr std::string_view select_service_frame =
    "python f = gdb.newest_frame(); "
    "frames = [f] + [(f := f.older()) for _ in range(40) if f.older()]; "
    "own = [f for f in frames if \"Frame *\" in (f.name() or \"\") and f.find_sal().symtab and "
    "not any(d in f.find_sal().symtab.filename for d in (\"sim/\", \"impl/ports/\", \"asio/\"))]; "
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

std::string gdb_command(std::string_view arguments) {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return fmt::format(
      "gdb -q -ex run -ex {} -ex frame --args {} {}", traces::shell_word(select_service_frame),
      traces::shell_word(program.empty() ? "lastseat" : program.string()), arguments);
}

}  // namespace lastseat::cli
