#include "sim/lockstep/process/timed_wait.hpp"

#include <algorithm>
#include <string>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>

namespace lastseat::sim::lockstep {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::seconds;

// What the kernel shows a tracer when a call was interrupted and may start again.
constexpr long restart_first = -512;
constexpr long restart_unless_handled = -514;
constexpr long restart_from_block = -516;

// Runtimes write "for ever" as the largest number that fits.
seconds bounded(std::int64_t count) {
  return seconds(std::min<std::int64_t>(count, 4'000'000'000));
}

Nanoseconds span_of(const timespec& time) {
  return bounded(time.tv_sec) + Nanoseconds(time.tv_nsec);
}
Nanoseconds span_of(const timeval& time) {
  return bounded(time.tv_sec) + microseconds(time.tv_usec);
}

timeval timeval_of(Nanoseconds span) {
  return {span / seconds(1), span % seconds(1) / microseconds(1)};
}

int timeout_argument(long number) {
  switch (number) {
    case SYS_nanosleep: return 0;
    case SYS_clock_nanosleep:
    case SYS_poll:
    case SYS_ppoll:
    case SYS_rt_sigtimedwait: return 2;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_futex:
    case SYS_semtimedop: return 3;
    case SYS_select:
    case SYS_pselect6: return 4;
    default: return -1;
  }
}

bool counts_milliseconds(long number) {
  return number == SYS_poll || number == SYS_epoll_wait || number == SYS_epoll_pwait;
}

// The clock on which the call gives a deadline. None if it gives a length.
std::optional<clockid_t> absolute_clock(SystemCall& call) {
  const unsigned long long flags = call.argument(1);
  if (call.number() == SYS_clock_nanosleep && (flags & TIMER_ABSTIME) != 0)
    return static_cast<clockid_t>(call.argument(0));
  if (call.number() == SYS_futex && (static_cast<int>(flags) & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
    return (flags & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return std::nullopt;
}

}  // namespace

std::optional<TimedWait> TimedWait::of(SystemCall& call, const VirtualClock& clock) {
  const int timeout = timeout_argument(call.number());
  if (timeout < 0) return std::nullopt;
  TimedWait wait(call, timeout);
  const unsigned long long given = call.argument(timeout);
  if (counts_milliseconds(call.number())) {
    wait.length = milliseconds(static_cast<int>(given));
  } else if (call.number() == SYS_select) {
    wait.length = span_of(call.read<timeval>(given).value_or(timeval{}));
  } else {
    wait.length = span_of(call.read<timespec>(given).value_or(timespec{}));
  }
  if (wait.length <= Nanoseconds::zero()) return std::nullopt;
  if (const std::optional<clockid_t> on = absolute_clock(call))
    wait.length -= clock.monotonic() + clock.offset_of(*on);
  wait.deadline = clock.monotonic() + wait.length;
  return wait;
}

bool TimedWait::only_sleeps() const {
  return call_.number() == SYS_nanosleep || call_.number() == SYS_clock_nanosleep;
}

void TimedWait::make_endless() {
  SystemCall endless = call_;
  endless.argument(timeout_) = counts_milliseconds(call_.number()) ? ~0ULL : 0;
  if (only_sleeps()) endless.registers.orig_rax = SYS_pause;
  endless.store();
}

void TimedWait::time_out_at_once() { call_.skip(time_out()); }

long TimedWait::time_out() {
  switch (call_.number()) {
    case SYS_futex: return -ETIMEDOUT;
    case SYS_rt_sigtimedwait:
    case SYS_semtimedop: return -EAGAIN;
    case SYS_select:
    case SYS_pselect6: {
      const std::string none((static_cast<std::uint32_t>(call_.argument(0)) + 63UL) / 64 * 8, '\0');
      for (int set = 1; set <= 3; ++set) call_.write(call_.argument(set), none.data(), none.size());
      return 0;
    }
    default: return 0;
  }
}

void TimedWait::finish(Nanoseconds now) {
  SystemCall returned(call_.thread);
  auto result = static_cast<long>(returned.registers.rax);
  const bool interrupted =
      result == -EINTR || (result <= restart_first && result >= restart_from_block);
  if (interrupted && expired) {
    result = time_out();
  } else if (result == restart_from_block) {
    result = restart_unless_handled;  // The block would restart the endless call, unseen.
  } else if (interrupted && only_sleeps() && !absolute_clock(call_)) {
    const Nanoseconds rest = std::max(deadline - now, Nanoseconds(1));
    const timespec left{rest / seconds(1), (rest % seconds(1)).count()};
    call_.write(call_.argument(timeout_ + 1), &left, sizeof left);
  }
  returned.argument(timeout_) = call_.argument(timeout_);
  returned.registers.orig_rax = call_.registers.orig_rax;
  returned.registers.rax = static_cast<unsigned long long>(result);
  returned.store();
}

void Alarm::set(SystemCall& call, Nanoseconds now) {
  const Nanoseconds left =
      deadline ? std::max<Nanoseconds>(*deadline - now, microseconds(1)) : Nanoseconds::zero();
  itimerval asked{.it_value = {static_cast<std::uint32_t>(call.argument(0)), 0}};
  if (call.number() == SYS_setitimer) {
    asked = call.read<itimerval>(call.argument(1)).value_or(itimerval{});
    const itimerval before{timeval_of(interval), timeval_of(left)};
    call.write(call.argument(2), &before, sizeof before);
  }
  length = span_of(asked.it_value);
  interval = span_of(asked.it_interval);
  deadline = length > Nanoseconds::zero() ? std::optional(now + length) : std::nullopt;
  call.skip(call.number() == SYS_alarm ? std::chrono::ceil<seconds>(left).count() : 0);
}

}  // namespace lastseat::sim::lockstep
