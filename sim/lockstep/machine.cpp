#include "sim/lockstep/machine.hpp"

#include <future>

#include <fmt/format.h>

#include "sim/lockstep/process/warning.hpp"
#include "sim/stage/timing.hpp"

namespace lastseat::sim::lockstep {
namespace {

// On the virtual clock.
constexpr Duration longest_start = 2min;
constexpr Duration worker_start = 10s;  // Nothing tells when a worker is ready.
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
  const std::uint32_t incarnation = incarnation_;
  if (is_worker_) {
    context_.after(worker_start, Name() / "health", [=, this] {
      if (incarnation == incarnation_) state_ = State::up;
    });
    return;
  }
  // In a sale it may have to wait for a lock that a fault is keeping.
  const Duration longest =
      longest_start + (restarted_in_sale_ ? context_.scenario.sale.hold_for : 0s);
  const ReadyCheck ready = ready_check_of(context_.scenario);
  const std::string path = ready.path;
  const auto judge = [=, this](const impl::live::HttpResponse& response) {
    if (incarnation != incarnation_) return;
    if (ready.accepts(response.status)) {
      state_ = State::up;
      return;
    }
    const Duration wait = std::max<Duration>(waited / 2, 10ms);
    context_.after(wait, Name() / "health", [=, this] {
      if (incarnation != incarnation_) return;
      if (waited < longest) return check_health(waited + wait);
      fail(
          group_.guard.bound_ports.contains(connections_.ports().own)
              ? fmt::format("never becomes ready: to GET {} {}. Name another path in service.ready",
                            path, described(response))
              : "never listens on $PORT");
    });
  };
  serve({.request = {"GET", path}, .on_response = judge});
  if (waited > 0s) return;
  context_.after(2 * longest, Name() / "health", [=, this] {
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
      connections_.attribution.begin_request(exchange.name, exchange.recorded, exchange.task);
  deliver({exchange.name, work, nullptr, [&] { connections_.send(std::move(exchange), work); }});
}

void Machine::deliver(Delivery delivery) {
  if (paused_) return overdue_.push_back([=, this] { deliver(delivery); });
  // Timers that are due go first, or their calls would be taken for this message's.
  const std::uint32_t incarnation = incarnation_;
  delivery.before_timers ? context_.set_clock(group_, skew_) : fire_timers();
  if (incarnation != incarnation_) return;
  if (context_.sale != nullptr && delivery.name != Name() &&
      delivery.name.hash == context_.sale->options().break_at_call)
    context_.stepping = true;
  break_here("is about to get the next message");
  delivery.hand_over();
  break_here("has been sent it");
  come_to_rest(delivery.woken, delivery.link);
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
  if (!is_starting()) group_.guard.looked_up = false;
  connections_.collect(woken, link);
  group_.guard.throw_if_dialled(group_.name());
  if (!group_.running()) fail(group_.fate());
}

void Machine::fail(const std::string& how) {
  const HttpSale* const sale = context_.sale;
  const bool is_judged = sale != nullptr && sale->has_opened();
  std::string message = fmt::format("{} {}", group_.name(), how);
  if (!is_judged || (is_starting() && !restarted_in_sale_)) {
    const NetworkGuard& guard = group_.guard;
    if (guard.looked_up) message += fmt::format(", after it {}", NetworkGuard::refused_look_up);
    if (!is_worker_ && !guard.bound_ports.empty() &&
        !guard.bound_ports.contains(connections_.ports().own))
      message += fmt::format(". It asked for port {}, and must take the one in $PORT",
                             *guard.bound_ports.begin());
    throw traces::BadInput(message, group_.end_of_log());
  }
  // What a sale left behind may be the cause, such as a call about a payment that is now unknown.
  if (sale->ended())
    warn_once(fmt::format("between two sales, {}. {}", message, group_.end_of_log(" | ")));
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

// Elsewhere a crash before a call is the same as one after the call before it. But nobody will
// repeat a request that has been answered.
bool Machine::dies_before(Call& call) {
  if (paused_ || !call.work->answered || context_.crashes >= most_crashes ||
      context_.fault_at(call.name / "unsent", Fault::crash, 1, 60) == 0)
    return false;
  call.answered = true;
  crash(call.name, call.work->task);
  return true;
}

void Machine::after_effect(const Call& call, bool lasting) {
  // The store that had the effect is still at work, and must not see connections vanish under it.
  context_.kernel.soon([this, name = call.name, task = call.work->task, lasting] {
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
  if (group_.end_of_log().find("WORKER TIMEOUT") != std::string::npos) {
    throw traces::BadInput("gunicorn kills its workers when the clock leaps; give it --timeout 0");
  }
  skew_ = {};
  group_.clear_log();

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

}  // namespace lastseat::sim::lockstep
