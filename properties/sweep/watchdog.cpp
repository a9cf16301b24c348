#include "properties/sweep/watchdog.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>
#include <vector>

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

constexpr std::array fatal_signals = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

thread_local Watchdog* own_watchdog = nullptr;

std::atomic<bool> lost_any = false;

std::mutex handlers_mutex;
int handler_users = 0;
std::array<struct sigaction, fatal_signals.size()> earlier_handlers;

void restore_handlers() {
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) {
    sigaction(fatal_signals[i], &earlier_handlers[i], nullptr);
  }
}

// Runaway recursion leaves no room on the thread's own stack for the handler.
class SpareStack {
 public:
  SpareStack() {
    const stack_t spare{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&spare, &earlier_);
  }
  ~SpareStack() { sigaltstack(&earlier_, nullptr); }

 private:
  std::vector<char> memory_ = std::vector<char>(std::size_t{128} * 1024);
  stack_t earlier_{};
};

}  // namespace

void Watchdog::hold(const std::function<void()>& work) {
  const SpareStack spare;
  pthread_getcpuclockid(pthread_self(), &clock_);
  own_watchdog = this;
  held_ = true;
  work();
  held_ = false;
  own_watchdog = nullptr;
}

std::optional<std::string> Watchdog::cause_of_loss(std::chrono::nanoseconds patience) {
  if (const int signal = signal_) {
    lost_any = true;
    return fmt::format("the run crashed ({})", strsignal(signal));
  }

  timespec clock{};
  if (!held_ || clock_gettime(clock_, &clock) != 0) return std::nullopt;
  const auto used = std::chrono::seconds(clock.tv_sec) + std::chrono::nanoseconds(clock.tv_nsec);
  if (const std::uint64_t pulse = pulse_; pulse != pulse_seen_) {
    pulse_seen_ = pulse;
    used_when_seen_ = used;
  }
  if (used - used_when_seen_ < patience) return std::nullopt;
  lost_any = true;
  return fmt::format(
      "the run spins: nothing happened in {} of processor time",
      traces::time_span(std::chrono::duration_cast<std::chrono::microseconds>(patience)));
}

bool any_thread_lost() { return lost_any; }

void Watchdog::on_fatal_signal(int signal) {
  if (!own_watchdog) {
    restore_handlers();
    raise(signal);
    return;
  }
  own_watchdog->signal_ = signal;
  while (true) pause();
}

FatalSignals::FatalSignals() {
  const std::scoped_lock lock(handlers_mutex);
  if (handler_users++ > 0) return;
  struct sigaction action{};
  action.sa_handler = Watchdog::on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) {
    sigaction(fatal_signals[i], &action, &earlier_handlers[i]);
  }
}

FatalSignals::~FatalSignals() {
  const std::scoped_lock lock(handlers_mutex);
  if (--handler_users == 0) restore_handlers();
}

}  // namespace lastseat::properties
