#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <optional>
#include <string>

namespace lastseat::properties {

// Lets one thread learn that another has crashed or is spinning, so that a sweep can still say at
// which seed. Such a thread is never resumed: its memory can no longer be trusted.
class Watchdog {
 public:
  // Runs `work` on the calling thread. If it raises a fatal signal, the thread sleeps for ever.
  void hold(const std::function<void()>& work);

  // The working thread changes this to show that it is making progress.
  std::atomic<std::uint64_t>& pulse() { return pulse_; }

  // For one other thread to poll. Says what became of the working thread, if it has crashed or has
  // used `patience` of processor time since its pulse last changed.
  std::optional<std::string> cause_of_loss(std::chrono::nanoseconds patience);

 private:
  static void on_fatal_signal(int signal);
  friend class FatalSignals;

  std::atomic<std::uint64_t> pulse_ = 0;
  std::atomic<int> signal_ = 0;
  std::atomic<bool> held_ = false;
  clockid_t clock_{};
  std::uint64_t pulse_seen_ = 0;
  std::chrono::nanoseconds used_when_seen_{};
};

// Whether any Watchdog has ever reported a loss.
bool any_thread_lost();

// While one exists, fatal signals go to the raising thread's Watchdog, if it has one.
class FatalSignals {
 public:
  FatalSignals();
  ~FatalSignals();
  FatalSignals(const FatalSignals&) = delete;
  FatalSignals& operator=(const FatalSignals&) = delete;
};

}  // namespace lastseat::properties
