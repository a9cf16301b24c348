#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

#include "sim/lockstep/process/descriptor.hpp"
#include "sim/lockstep/process/system_call.hpp"

namespace lastseat::sim::lockstep {

using Nanoseconds = std::chrono::nanoseconds;

// The time that some traced processes see: a page that they share with us, and that their vDSO is
// patched to read. Each read adds a nanosecond, and after many a microsecond, so that a busy-wait
// ends.
class VirtualClock {
 public:
  VirtualClock();
  ~VirtualClock();
  VirtualClock(const VirtualClock&) = delete;
  VirtualClock& operator=(const VirtualClock&) = delete;

  Nanoseconds monotonic() const { return Nanoseconds(page_->monotonic); }
  // What the clock with this id is ahead of the monotonic one.
  Nanoseconds offset_of(clockid_t clock) const;

  // Never moves it back.
  void advance_to(Nanoseconds monotonic);
  void set_wall_offset(Nanoseconds offset) { page_->wall_offset = offset.count(); }

  // For a process that is stopped at the end of an exec.
  void install(pid_t process) const;
  // Answers a call that reads a clock without the vDSO. False if it is no such call.
  bool answer(SystemCall& call);

  // Puts a C string on the shared page, and gives its address in the traced processes.
  std::uint64_t share(std::string_view text);

  // What its owner adds to the simulation's time. Some programs take a reading of zero for "never".
  Nanoseconds head_start = std::chrono::hours(24);

 private:
  // The code in the vDSO knows this layout.
  struct Page {
    std::int64_t monotonic;
    std::int64_t wall_offset;
    std::int64_t reads;
  };

  Descriptor file_;
  Page* page_;
  std::string vdso_;
  std::size_t used_ = sizeof(Page);
};

}  // namespace lastseat::sim::lockstep
