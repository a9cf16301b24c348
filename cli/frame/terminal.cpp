#include "cli/frame/terminal.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include "properties/sweep/version.hpp"
#include "traces/support/input.hpp"

namespace lastseat::cli {
namespace {

thread_local std::string* taken_text = nullptr;

}  // namespace

PrintedText::PrintedText() { taken_text = &text_; }
PrintedText::~PrintedText() { taken_text = nullptr; }

void print(std::string_view text) {
  if (taken_text) {
    *taken_text += text;
    return;
  }
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A closed pipe, as with `| head`, is not an error.
  if (!written && errno != EPIPE)
    throw traces::BadInput("standard output", 0, std::strerror(errno));
}

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return !taken_text && isatty(STDOUT_FILENO) != 0 && (!no_colour || *no_colour == '\0') &&
         (!terminal || std::string_view(terminal) != "dumb");
}

std::string version_line() {
  return fmt::format("lastseat {} ({})", properties::version(), properties::revision());
}

}  // namespace lastseat::cli
