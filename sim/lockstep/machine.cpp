#include "sim/lockstep/machine.hpp"

#include <future>

#include <fmt/format.h>

#include "sim/stage/timing.hpp"

namespace lastseat::sim::lockstep {
namespace {

// On the virtual clock.
constexpr Duration longest_start = 2min;
// A restart takes real time, up to seconds.
constexpr int most_crashes = 2;

}  // namespace

Machine::Machine(Context& context, const Peers& peers, std::uint32_t number, std::string name,
                 std::string command, bool is_worker)
    : context_(context),
      number_(number),
      command_(std::move(command)),
      is_worker_(is_worker),
      group_(context.tracer, std::move(name), context.folder.path() / fmt::format("{}.log", number),
             {.time = true, .network = true}),
      connections_(*this, group_, peers, (Name() / "machine")[number]) {
  // A runtime may compute for long as it starts, but not once it listens.
  group_.longest_unrest = [this] {
    return is_starting() && group_.guard.bound_ports.empty() ? 60s : 10s;
  };
}

void Machine::start(bool in_sale) {
  state_ = State::starting;
  restarted_in_sale_ = in_sale;
  context_.stir();
  align_clock(context_.kernel.now());
  context_.set_clock(group_, skew_);
  context_.installation.start(group_, command_, connections_.ports());
  come_to_rest(nullptr, nullptr);
  if (is_starting()) check_health(0s);
}

void Machine::check_health(Duration waited) {
  if (is_worker_) {
    state_ = State::up;
    return;
  }
  const std::uint32_t incarnation = incarnation_;
  const std::string& path = context_.installation.service.ready;
  const auto judge = [=, this](const impl::live::HttpResponse& response) {
    if (incarnation != incarnation_) return;
    if (response.status / 100 == 2) {
      state_ = State::up;
      return;
    }
    const Duration wait = std::max<Duration>(waited / 2, 10ms);
    context_.after(wait, Name() / "health", [=, this] {
      if (incarnation != incarnation_) return;
      if (waited < longest_start) return check_health(waited + wait);
      fail(
          group_.guard.bound_ports.contains(connections_.ports().own)
              ? fmt::format("never becomes ready: to GET {} {}. Name another path in service.ready",
                            path, described(response))
              : "never listens on $PORT");
    });
  };
  serve({.request = {"GET", path}, .on_response = judge});
  if (waited > 0s) return;
  context_.after(2 * longest_start, Name() / "health", [=, this] {
    if (incarnation == incarnation_ && is_starting()) fail("never answers GET " + path);
  });
}

void Machine::stop() {
  ++incarnation_;
  state_ = State::down;
  paused_ = false;
  overdue_.clear();
  group_.kill();
  connections_.cut();
}

void Machine::serve(Exchange exchange) {
  if (paused_) return overdue_.push_back([=, this] { serve(exchange); });
  fire_timers();
  if (is_down()) return exchange.on_response(bad_gateway());
  const std::shared_ptr<Work> work =
      connections_.attribution.begin_request(exchange.name, exchange.recorded);
  deliver(exchange.name, work, nullptr, [&] { connections_.send(std::move(exchange), work); });
}

void Machine::deliver(Name message, std::shared_ptr<Work> woken, const Link* link,
                      std::function<void()> hand_over) {
  if (paused_) return overdue_.push_back([=, this] { deliver(message, woken, link, hand_over); });
  // Timers that are due go first, or their calls would be taken for this message's.
  const std::uint32_t incarnation = incarnation_;
  fire_timers();
  if (incarnation != incarnation_) return;
  if (context_.sale != nullptr && message.hash != 0 &&
      message.hash == context_.sale->options().break_at_call)
    context_.stepping = true;
  break_here("is about to get the next message");
  hand_over();
  break_here("has been sent it");
  come_to_rest(woken, link);
}

// The processes run on meanwhile, for their debugger's sake, but their clock stands still.
void Machine::break_here(std::string_view where) {
  if (!context_.stepping) return;
  std::future<bool> asked =
      std::async(std::launch::async, context_.sale->options().on_break,
                 fmt::format("{} (process {}) {}", group_.name(), group_.leader(), where));
  group_.run_until([&] { return asked.wait_for(0s) == std::future_status::ready; }, 24h);
  context_.stepping = asked.get();
}

std::optional<Duration> Machine::next_timer() const {
  return paused_ ? std::nullopt : Context::next_timer(group_);
}

void Machine::fire_timers(const ProcessGroup::Which& which) {
  if (paused_ || is_down()) return;
  context_.set_clock(group_, skew_);
  if (group_.fire_timers(which)) come_to_rest(nullptr, nullptr);
}

void Machine::come_to_rest(const std::shared_ptr<Work>& woken, const Link* link) {
  ++context_.steps;
  connections_.collect(woken, link);
  if (const std::string complaint = group_.guard.complaint(false); !complaint.empty())
    throw traces::BadInput(fmt::format("{} {}", group_.name(), complaint));
  if (!group_.running()) fail(group_.fate());
}

void Machine::fail(const std::string& how) {
  std::string message = fmt::format("{} {}", group_.name(), how);
  const NetworkGuard& guard = group_.guard;
  if (const std::string complaint = guard.complaint(true); !complaint.empty())
    throw traces::BadInput(fmt::format("{}, after it {}", message, complaint), group_.end_of_log());
  if (context_.sale == nullptr || (is_starting() && !restarted_in_sale_)) {
    if (!is_worker_ && !guard.bound_ports.empty() &&
        !guard.bound_ports.contains(connections_.ports().own))
      message += fmt::format(". It asked for port {}, and must take the one in $PORT",
                             *guard.bound_ports.begin());
    throw traces::BadInput(message, group_.end_of_log());
  }
  const std::string text = fmt::format("it {}. {}", how, group_.end_of_log(" | "));
  context_.record({.kind = Kind::service_error, .actor = actor(), .text = traces::keep(text)});
  stop();
  if (++context_.crashes > 2 * most_crashes)
    return context_.record({.kind = Kind::stuck, .text = "the service keeps dying"});
  restart_after(downtimes.front());
}

void Machine::restart_after(Duration downtime) {
  context_.after(downtime, (Name() / "restart")[number_], [this, incarnation = incarnation_] {
    if (incarnation != incarnation_ || context_.sale->ended()) return;
    context_.record({.kind = Kind::restarted, .actor = actor()});
    start(true);
  });
}

std::shared_ptr<Work> Machine::begin_background(std::uint64_t label) {
  return connections_.attribution.begin_background(label);
}

void Machine::after_effect(const Call& call, bool lasting) {
  // The store that had the effect is still at work, and must not see connections vanish under it.
  context_.kernel.soon([this, name = call.name, task = call.work->name.hash, lasting] {
    if (paused_ || state_ != State::up) return;
    // A crash does most harm between two effects that were meant to go together.
    if (context_.crashes < most_crashes &&
        context_.fault_at(name, Fault::crash, 1, lasting ? 50 : 4) != 0)
      return crash(name, task);
    if (context_.fault_at(name, Fault::pause, 1, 12) != 0) pause(name, task);
  });
}

void Machine::crash(Name call, std::uint64_t task) {
  ++context_.crashes;
  const Duration downtime = downtimes.at(context_.choose(downtime_question(call)));
  context_.record_fault(Fault::crash, actor(), "dies", task, downtime);
  stop();
  restart_after(downtime);
}

// Its processes are at rest, so it is enough that nothing wakes them.
void Machine::pause(Name call, std::uint64_t task) {
  const Duration length = context_.delay(call / "pause", context_.scenario.faults.max_pause);
  context_.record_fault(Fault::pause, actor(), "freezes", task, length, length);
  paused_ = true;
  context_.after(length, (Name() / "thaw")[number_], [this] {
    paused_ = false;
    context_.stir();
    for (const std::function<void()>& delivery : std::exchange(overdue_, {})) delivery();
  });
}

void Machine::forget_sale() {
  skew_ = {};
  group_.clear_log();
  group_.guard.refused_datagram.clear();
  connections_.attribution.forget_jobs();
}

void Machine::open_sale() {
  connections_.attribution.restart_names();
  const Name place = (Name() / "boot")[number_];
  const std::uint32_t form = context_.fault_at(place, Fault::clock_skew, 2, 300);
  if (form == 0) return;
  const Duration amount =
      context_.scenario.faults.max_skew / skew_divisors.at(context_.choose(skew_question(place)));
  skew_ = form == 1 ? amount : -amount;
  context_.record_fault(Fault::clock_skew, actor(),
                        form == 1 ? "its clock is ahead" : "its clock is behind", 0, amount,
                        amount);
}

void Machine::blame_refused_datagram() const {
  if (const std::string complaint = group_.guard.complaint(true); !complaint.empty())
    throw traces::BadInput(fmt::format("a request failed after {} {}", group_.name(), complaint));
}

}  // namespace lastseat::sim::lockstep
