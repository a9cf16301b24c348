#include "sim/linked/context.hpp"

#include <algorithm>
#include <vector>

#include "sim/stage/timing.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

constexpr std::uint32_t buyers_for_full_exposure = 32;

constexpr std::uint64_t all_deadlines = (Name() / "deadlines").hash;
std::uint64_t deadline_resource(impl::BookingId booking) {
  return (Name() / "deadline")[number(booking)].hash;
}

}  // namespace

Context::Context(const Scenario& sale, const RunOptions& run_options, Chooser& chooser,
                 traces::EventSink& sink, Instant opening, redis::Store redis_keys)
    : scenario(sale),
      options(run_options),
      kernel(run_options.mode, chooser),
      redis(std::move(redis_keys)),
      chooser_(chooser),
      sink_(sink),
      opening_(opening),
      exposure_(sale.buyers.count / buyers_for_full_exposure) {}

Duration Context::latency(Name name, std::uint64_t task) {
  if (kernel.untimed()) return {};
  return latencies[choose(latency_question(name, task))];
}

std::optional<Duration> Context::until_a_key_expires() const {
  touch(all_keys, true);
  const std::optional<Instant> expiry = redis.next_expiry(now());
  return expiry ? std::optional(*expiry + 2ms - now()) : std::nullopt;
}

Duration Context::delay(Name name, Duration usual, Duration longest) {
  touch(all_deadlines, true);
  std::vector<Duration> lengths = {usual};
  const auto offer = [&](Duration length) {
    if (length > 0s && length <= longest && std::ranges::count(lengths, length) == 0) {
      lengths.push_back(length);
    }
  };
  if (!kernel.untimed()) {
    for (const Duration length : usual_delays) offer(length);
  }
  offer(until_a_key_expires().value_or(0s));
  std::optional<Instant> next_deadline;
  for (const auto& [booking, deadline] : deadlines_) {
    if (deadline >= now() && (!next_deadline || deadline < next_deadline)) next_deadline = deadline;
  }
  // Buyers who wait for a hold to lapse come a second after it does.
  if (next_deadline) offer(*next_deadline + 1s - now());
  if (lengths.size() == 1) return usual;
  return lengths[choose(delay_question(name, lengths.size()))];
}

void Context::record(Event& event) {
  if (ended) return;
  event.time = kernel.now();
  report(event, sink_);
  summary.digest = traces::mix(summary.digest, traces::digest_of(event));
  ++summary.events;
}

void Context::record_fault(Fault fault, Actor actor, std::string_view text, std::uint64_t task,
                           Duration lasts, Duration length) {
  Event event{.kind = Kind::fault,
              .actor = actor,
              .task = task,
              .fault = fault,
              .deadline = kernel.now() + lasts,
              .text = text};
  if (describing() && length != 0s) {
    event.detail =
        std::make_shared<traces::Detail>(traces::Detail{.note = traces::time_span(length)});
  }
  record(event);
}

void Context::count(std::string_view situation, Actor actor) {
  Event event{.kind = Kind::counted,
              .actor = actor,
              .content = impl::text_hash(situation),
              .text = situation};
  record(event);
}

void Context::note_deadline(impl::BookingId booking, Instant deadline) {
  if (!deadlines_.try_emplace(booking, deadline).second) return;
  touch(deadline_resource(booking), true);
  touch(all_deadlines, false);
}

std::optional<Instant> Context::deadline_of(impl::BookingId booking) const {
  touch(deadline_resource(booking), false);
  const auto found = deadlines_.find(booking);
  if (found == deadlines_.end()) return std::nullopt;
  return found->second;
}

std::uint64_t Context::deadlines_hash() const {
  std::uint64_t hash = 0;
  for (const auto& [booking, deadline] : deadlines_) {
    hash = traces::hash_of(hash, booking, deadline.time_since_epoch().count());
  }
  return hash;
}

}  // namespace lastseat::sim
