#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "sim/choosers/plain_chooser.hpp"
#include "sim/external/http_sale.hpp"
#include "sim/kernel/kernel.hpp"
#include "sim/lockstep/installation.hpp"

namespace lastseat::sim::lockstep {

using traces::Actor;
using traces::Event;
using traces::Kind;
using traces::Role;

// Cancels an entry when its fiber ends. One left over from a sale would end a leap in the next.
struct ScopedEntry {
  EventQueue& queue;
  EventQueue::Handle handle;

  ~ScopedEntry() { queue.cancel(handle); }
};

// What every piece of one cluster shares. The kernel and its clock run on from sale to sale.
class Context {
 public:
  // The first sale opens at 10:00.
  static constexpr Instant epoch =
      std::chrono::sys_days(std::chrono::January / 1 / 2030) + 9h + 39min;
  // Sales open a multiple of this apart, so that most periodic timers meet each at the same phase.
  static constexpr Duration period = 10min;

  Context(const Installation& from, const Scenario& of, bool describe)
      : installation(from), scenario(of), describing(describe) {}

  Instant now() const { return epoch + kernel.now(); }
  // Brings the group's clock to now. Its wall clock is wrong by `skew`.
  void set_clock(ProcessGroup& group, Duration skew = {}) const;
  // Moves the group's monotonic clock on, so that at `time` it will show whole periods.
  static void align_clock(ProcessGroup& group, Duration time);
  // When the group's next timer is due, in the kernel's time.
  static std::optional<Duration> next_timer(const ProcessGroup& group,
                                            const ProcessGroup::Which& which = {});
  EventQueue::Handle after(Duration delay, Name name, std::function<void()> action);
  // Unlike the kernel's, it leaves nothing on the queue if its fiber is killed.
  Task<void> sleep(Duration duration);

  // Each of these does nothing, or gives 0, while no sale is open.
  std::uint32_t choose(const Question& question) const;
  std::uint32_t fault_at(Name place, Fault fault, std::uint32_t forms, std::uint32_t odds) const;
  void record(Event event) const;
  // Its effects are over after `lasts`. `length` is shown to the reader, unless it is zero.
  void record_fault(Fault fault, Actor actor, std::string_view text, std::uint64_t task,
                    Duration lasts, Duration length = {}) const;

  Duration latency(Name name, std::uint64_t task) const;
  // The length of an injected delay: a few seconds, or until just after a hold's deadline.
  Duration delay(Name name, Duration longest) const;
  // Notes that the outside world has given the service something to do.
  void stir();
  // The same for a job that has changed something, and may have more to do after a short sleep.
  void follow_up();

  const Installation& installation;
  const Scenario& scenario;
  const bool describing;
  std::vector<std::vector<std::string>> views;  // Each with a table under it. Only if describing.
  const ScratchFolder folder;
  const CorePin pin;
  Tracer tracer;
  HttpSale* sale = nullptr;  // The latest, which may have ended.
  Duration last_stirred{};
  std::uint64_t steps = 0;
  std::uint64_t steps_when_stirred = 0;
  int follow_ups = 0;
  int crashes = 0;          // In this sale.
  bool stepping = false;    // A breakpoint has been passed.
  Process process;          // Of the fibers that outlive a sale.
  PlainChooser unasked{0};  // A timed kernel makes no choice.
  Kernel kernel{traces::TimeMode::timed, unasked};
};

}  // namespace lastseat::sim::lockstep
