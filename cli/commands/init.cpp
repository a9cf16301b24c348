#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/terminal.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

ExitCode write_starting_file(const Arguments& arguments) {
  const std::pair<const char*, const char*> files[] = {
#include "embedded/starting_file.inc"
  };
  const std::string path = arguments.text("FILE").value_or("shop.toml");
  std::FILE* const file = std::fopen(path.c_str(), "wx");
  if (file == nullptr || (std::fputs(files[0].second, file) | std::fclose(file)) < 0)
    throw traces::BadInput(path, 0, fmt::format("cannot write: {}", std::strerror(errno)));
  print(fmt::format("Wrote {}. Edit it, and then: lastseat walk {}\n", traces::printable(path),
                    traces::shell_word(path)));
  return ExitCode::holds;
}

}  // namespace

Command init_command() {
  return {"init",
          "Write a commented scenario file to start from, for your own shop",
          {{"FILE", "", "shop.toml by default. It must not exist"}},
          "  lastseat init",
          write_starting_file};
}

}  // namespace lastseat::cli
