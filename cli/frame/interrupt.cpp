#include "cli/frame/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <utility>

#include <unistd.h>

#include "cli/frame/command.hpp"

namespace lastseat::cli {
namespace {

std::atomic<std::int64_t> first_interrupt_ms = 0;
bool catching = false;
struct sigaction earlier_on_sigint;
struct sigaction earlier_on_sigterm;

// `timeout` and job schedulers signal both a process and its group, so one request may come twice.
void on_interrupt(int) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = 1 + now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (!first_interrupt_ms.compare_exchange_strong(first, now_ms) && now_ms - first >= 1000) {
    _exit(static_cast<int>(ExitCode::inconclusive));
  }
}

}  // namespace

void catch_interrupts() {
  if (std::exchange(catching, true)) return;
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &earlier_on_sigint);
  sigaction(SIGTERM, &action, &earlier_on_sigterm);
}

void release_interrupts() {
  if (!std::exchange(catching, false)) return;
  sigaction(SIGINT, &earlier_on_sigint, nullptr);
  sigaction(SIGTERM, &earlier_on_sigterm, nullptr);
  if (first_interrupt_ms.exchange(0) != 0) std::raise(SIGINT);
}

bool interrupted() { return first_interrupt_ms != 0; }

}  // namespace lastseat::cli
