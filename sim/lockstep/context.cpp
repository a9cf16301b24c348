#include "sim/lockstep/context.hpp"

#include <algorithm>

#include "sim/stage/timing.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim::lockstep {

void Context::set_clock(ProcessGroup& group, Duration skew) const {
  group.clock.advance_to(group.clock.head_start + kernel.now());
  group.clock.set_wall_offset(epoch.time_since_epoch() - group.clock.head_start + skew);
}

void Context::align_clock(ProcessGroup& group, Duration time) {
  group.clock.head_start += (period - (group.clock.head_start + time) % period) % period;
}

std::optional<Duration> Context::next_timer(const ProcessGroup& group,
                                            const ProcessGroup::Which& which) {
  const std::optional<Nanoseconds> due = group.next_timer(which);
  if (!due) return std::nullopt;
  return std::chrono::ceil<Duration>(*due - group.clock.head_start);
}

EventQueue::Handle Context::after(Duration delay, Name name, std::function<void()> action) {
  return kernel.event_queue().add(name, 0, delay, std::move(action));
}

Task<void> Context::sleep(Duration duration) {
  constexpr Name::Word kind = "sleep";
  const auto wake = [this, fiber = kernel.current()] { kernel.wake(fiber); };
  const ScopedEntry entry{kernel.event_queue(), after(duration, kernel.next_name(kind.hash), wake)};
  co_await kernel.suspend();
}

void Context::stir() {
  last_stirred = kernel.now();
  steps_when_stirred = steps;
  follow_ups = 0;
}

void Context::follow_up() {
  // A job that writes in every round would otherwise stop the clock from ever leaping.
  constexpr int most = 12;
  if (++follow_ups <= most) last_stirred = kernel.now();
}

std::uint32_t Context::choose(const Question& question) const {
  return sale != nullptr ? sale->choose(question) : 0;
}

std::uint32_t Context::fault_at(Name place, Fault fault, std::uint32_t forms,
                                std::uint32_t odds) const {
  return sale != nullptr ? sale->fault_at(place, fault, forms, odds) : 0;
}

void Context::record(Event event) const {
  if (sale != nullptr) sale->record(std::move(event));
}

void Context::record_fault(Fault fault, Actor actor, std::string_view text, std::uint64_t task,
                           Duration lasts, Duration length) const {
  Event event{.kind = Kind::fault,
              .actor = actor,
              .task = task,
              .fault = fault,
              .deadline = now() - sale->opening() + lasts,
              .text = text};
  if (describing && length != 0s)
    event.detail = std::make_shared<traces::Detail>(traces::Detail{traces::time_span(length)});
  record(std::move(event));
}

Duration Context::latency(Name name, std::uint64_t task) const {
  return latencies.at(choose(latency_question(name, task)));
}

Duration Context::delay(Name name, Duration longest) const {
  std::vector<Duration> lengths(usual_delays.begin(), usual_delays.end());
  lengths.insert(lengths.begin(), std::min<Duration>(longest, 31s));
  const Duration time = now() - sale->opening();
  // Buyers who wait for a hold to lapse come a second after it does.
  if (const auto deadline = sale->poller().next_deadline(time))
    lengths.push_back(*deadline + 1s - time);
  std::erase_if(lengths, [&](Duration length) { return length > longest; });
  return lengths.at(choose(delay_question(name, lengths.size())));
}

}  // namespace lastseat::sim::lockstep
