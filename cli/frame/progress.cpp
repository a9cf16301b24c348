#include "cli/frame/progress.hpp"

#include <cstdio>

#include <sys/ioctl.h>
#include <unistd.h>

#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress() : live_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (showing_) std::fputs(erase_line, stderr);
}

void Progress::update(const std::function<std::string()>& line) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (now - shown_ < (live_ ? 200ms : 60'000ms)) return;
  shown_ = now;
  showing_ = live_;
  const std::string text = traces::printable(line());
  // A line that wraps cannot be erased.
  std::fputs((live_ ? erase_line + text.substr(0, terminal_width() - 1) : text + "\n").c_str(),
             stderr);
}

double Progress::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

}  // namespace lastseat::cli
