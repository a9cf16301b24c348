#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "impl/ports/ids.hpp"
#include "sim/kernel/kernel.hpp"
#include "sim/linked/broker/queues.hpp"
#include "sim/linked/explorer.hpp"
#include "sim/linked/long_waits.hpp"
#include "sim/linked/redis/store.hpp"
#include "sim/sale/sale_state.hpp"
#include "sim/sale/target.hpp"
#include "sim/stage/faults.hpp"

namespace lastseat::sim {

using impl::Instant;
using traces::Actor;
using traces::Event;
using traces::Kind;
using traces::Role;

// What every piece of one run shares: the kernel, the chooser, the history and the state of faults.
class Context : public SaleState {
 public:
  // Single-key commands read this resource, so they commute. A step that uses all keys writes it.
  static constexpr std::uint64_t all_keys = (Name() / "Redis keys").hash;

  Context(const Scenario& sale, const RunOptions& run_options, Chooser& chooser,
          traces::EventSink& sink, Instant opening, redis::Store redis_keys);

  Instant opening() const { return opening_; }
  Instant now() const { return opening_ + kernel.now(); }

  std::uint32_t choose(const Question& question) {
    return phase == Phase::closing ? 0 : chooser_.choose(question);
  }
  bool allows(Fault fault) const {
    return phase == Phase::selling && scenario.faults.enabled[static_cast<std::size_t>(fault)];
  }
  // Which of its `forms`, numbered from 1, the fault takes at `place`; zero if it does not strike.
  std::uint32_t fault_at(Name place, Fault fault, std::uint32_t forms, std::uint32_t odds) {
    if (!allows(fault) || (exposure_ > 1 && place.hash % exposure_ != 0)) return 0;
    return chooser_.choose(fault_question(fault, place, forms, odds));
  }
  // The length of an injected delay: until just after a deadline, or one of several fixed times.
  // `usual` is choice 0, and the only fixed time that an exhaustive search tries.
  Duration delay(Name name, Duration usual, Duration longest);
  std::optional<Duration> until_a_key_expires() const;
  Duration latency(Name name, std::uint64_t task);

  void record(Event& event);
  // Its effects are over after `lasts`. `length` is shown to the reader, unless it is zero.
  void record_fault(Fault fault, Actor actor, std::string_view text, std::uint64_t task,
                    Duration lasts, Duration length = {});
  void count(std::string_view situation, Actor actor);
  bool describing() const { return options.describe; }

  void touch(std::uint64_t resource, bool written) const {
    if (options.explorer != nullptr) options.explorer->touched(resource, written);
  }
  // Called as the service makes a call of this kind, while its coroutine is still on the stack.
  void pass_breakpoint(std::uint64_t kind) const {
    if (options.break_at_call != 0 && kernel.peek_name(kind).hash == options.break_at_call) {
      options.on_break("");
    }
  }

  void note_deadline(impl::BookingId booking, Instant deadline);
  std::optional<Instant> deadline_of(impl::BookingId booking) const;
  std::uint64_t deadlines_hash() const;

  const Scenario& scenario;
  const RunOptions& options;
  Kernel kernel;
  redis::Store redis;
  broker::Queues broker;
  LongWaits long_waits;
  Duration outage_until{};  // No instance starts before this.
  // Until when Redis is out of memory, and until when it is a read-only replica.
  Duration redis_full_until{};
  Duration redis_read_only_until{};
  RunSummary summary;

 private:
  Chooser& chooser_;
  traces::EventSink& sink_;
  Instant opening_;
  // In a large crowd only one call in this many can get a fault, so that sales still complete.
  std::uint64_t exposure_;
  std::map<impl::BookingId, Instant> deadlines_;
};

}  // namespace lastseat::sim
