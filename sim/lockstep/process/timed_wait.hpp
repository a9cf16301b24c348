#pragma once

#include <optional>

#include "sim/lockstep/process/virtual_clock.hpp"

namespace lastseat::sim::lockstep {

// A system call with a time-out. It is made endless, and interrupted at its virtual deadline.
class TimedWait {
 public:
  // Nothing if `call` is no such call, or may run as it is.
  static std::optional<TimedWait> of(SystemCall& call, const VirtualClock& clock);

  bool only_sleeps() const;
  // Each of these is for a call that has not begun.
  void make_endless();
  void time_out_at_once();
  // For a call that has returned. Puts its arguments back, and gives it the result it should have.
  void finish(Nanoseconds now);

  Nanoseconds deadline{};  // On the monotonic clock.
  Nanoseconds length{};
  bool expired = false;

 private:
  TimedWait(const SystemCall& call, int timeout) : call_(call), timeout_(timeout) {}
  long time_out();

  SystemCall call_;  // As it was made.
  int timeout_;      // Which argument that is.
};

// What setitimer or alarm has asked for.
struct Alarm {
  // Answers such a call.
  void set(SystemCall& call, Nanoseconds now);

  std::optional<Nanoseconds> deadline;
  Nanoseconds length{};
  Nanoseconds interval{};
};

}  // namespace lastseat::sim::lockstep
