#include "sim/lockstep/cluster.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "sim/kernel/assertion.hpp"
#include "sim/lockstep/disturbance.hpp"
#include "sim/lockstep/provider_link.hpp"
#include "sim/lockstep/timer_rounds.hpp"
#include "sim/stage/timing.hpp"

namespace lastseat::sim::lockstep {
namespace {

constexpr const char* list_views = R"(
  WITH RECURSIVE uses AS (
    SELECT view_name, table_name FROM information_schema.view_table_usage
    WHERE view_schema NOT IN ('pg_catalog', 'information_schema')
  ), under AS (
    TABLE uses UNION
    SELECT under.view_name, uses.table_name FROM under JOIN uses ON uses.view_name = under.table_name
  ) TABLE under ORDER BY 1, 2)";

using impl::live::HttpRequest;
using impl::live::HttpResponse;

constexpr Topic late_timers_topic(Nature::timing, "late-timers");

constexpr Duration set_up_time = 1min;
// A leap ends with a round this much early, so that jobs have caught up when the next buyer comes.
constexpr Duration catching_up = 100ms;

}  // namespace

struct Cluster::Pending {
  Exchange exchange;
  std::uint32_t sender = 0;
  FiberId waiter;
  std::optional<HttpResponse> response;
};

Cluster::Cluster(const Installation& installation, const Scenario& scenario, bool describing,
                 const std::atomic<bool>* cancelled)
    : context(installation, scenario, describing) {
  context.tracer.cancelled = cancelled;
  Peers peers{.provider = [this](Endpoint& endpoint, Socket client) {
    return std::make_shared<ProviderLink>(context, endpoint, std::move(client));
  }};
  if (installation.service.postgresql)
    peers.postgres = std::bind_front(&PostgresServer::link, &postgres_.emplace(context));
  if (installation.service.redis)
    peers.redis = std::bind_front(&RedisServer::link, &redis_.emplace(context));
  std::uint32_t number = 1;
  for (; number <= scenario.cluster.instances; ++number) {
    machines_.emplace_back(context, peers, number, fmt::format("instance {}", number),
                           installation.service.command, false);
  }
  for (const std::string& command : installation.service.workers)
    machines_.emplace_back(context, peers, number++, fmt::format("the worker `{}`", command),
                           command, true);
  errand_.emplace(context, peers);
}

Cluster::~Cluster() { context.kernel.shut_down(); }

void Cluster::reset() {
  const auto any = [&](auto test) { return std::ranges::any_of(machines_, test); };
  // Longer than any fault holds a message up.
  const Duration winding_down = std::max<Duration>(context.scenario.sale.hold_for + 5min, 15min);
  selling_ = false;
  errand_->stop();
  context.stepping = false;
  context.stir();
  if (any(&Machine::is_stuck)) leap_to(context.kernel.now() + winding_down);
  for (Machine& machine : machines_) {
    machine.forget_sale();
    if (machine.is_stuck()) machine.stop();
  }
  Duration time{};
  for (int tries = 0; tries == 0 || any(&Machine::is_down); ++tries) {
    if (tries == 3) throw traces::BadInput("the service keeps dying between sales");
    // One at a time, since services often change the schema as they start.
    for (Machine& machine : machines_) {
      if (!machine.is_down()) continue;
      machine.start(false);
      run_until([&] { return !machine.is_starting(); });
    }
    time = ((context.kernel.now() + winding_down) / Context::period + 1) * Context::period;
    for (Machine& machine : machines_) machine.align_clock(time);
    leap_to(time);
    if (any(&Machine::is_stuck)) leap_to(time + set_up_time / 2);
  }
  context.crashes = 0;
  if (postgres_ && !tables_) {
    tables_.emplace(*postgres_, context.describing);
    if (context.describing) context.views = postgres_->query(list_views);
  }
  if (tables_) tables_->restore();
  if (redis_) redis_->restore();
  opening_ = time + set_up_time;
}

void Cluster::await_opening() { leap_to(opening_); }

void Cluster::open_sale() {
  selling_ = true;
  context.stir();
  for (Machine& machine : machines_) machine.open_sale();
}

void Cluster::leap_to(Duration time) {
  bool reached = false;
  context.after(time - context.kernel.now(), Name() / "leap", [&] { reached = true; });
  run_until([&] { return reached; });
}

void Cluster::run_until(const std::function<bool()>& done) {
  while (context.kernel.has_work_now() || !done()) {
    if (!context.kernel.has_work_now()) plan_round();
    LASTSEAT_ASSERT(context.kernel.step());
    context.tracer.throw_if_cancelled();
    if (context.steps - context.steps_when_stirred > most_restless_steps)
      refuse_restless("the service");
  }
}

void Cluster::plan_round() {
  const Duration now = context.kernel.now();
  const auto next = context.kernel.event_queue().peek();
  const Duration next_due = next ? next->first : Duration::max();

  std::optional<Duration> timer;
  const auto consider = [&](std::optional<Duration> due) {
    if (due && (!timer || *due < *timer)) timer = due;
  };
  if (postgres_) consider(postgres_->next_timer());
  if (redis_) consider(redis_->next_timer());
  for (const Machine& machine : machines_) consider(machine.next_timer());
  consider(errand_->next_timer());
  const bool awaited = errand_->is_running() ||
                       std::ranges::any_of(machines_, &Machine::is_awaited) ||
                       (postgres_ && postgres_->has_waiters());
  Duration round = Duration::max();
  if (timer && (awaited || selling_)) {
    const Duration from = std::max({*timer, now, last_round_ + 1us});
    round = context.last_stirred + next_round(from - context.last_stirred, awaited);
  }

  const Duration early = next_due - catching_up;
  const bool leaps = next && early > std::max({now, last_round_, context.last_stirred + 1s});
  if (leaps && early < round) {
    // Jobs slower than the seat map may instead run just as the buyer comes, and race with them.
    const bool late = context.choose({next->second / "timers", late_timers_topic, 2, 250}) != 0;
    context.after(early - now, Name() / "round", [this, late] {
      if (!late) return fire_timers();
      fire_timers(
          [this](pid_t, Nanoseconds length) { return length <= context.scenario.sale.map_lag; });
      context.after(catching_up - 1ms, Name() / "round", [this] { fire_timers(); });
    });
  } else if (round < next_due) {
    context.after(round - now, Name() / "round", [this] { fire_timers(); });
  }
}

void Cluster::fire_timers(const ProcessGroup::Which& which) {
  last_round_ = context.kernel.now();
  if (postgres_) postgres_->fire_timers();
  if (redis_) redis_->fire_timers();
  // After the replies to the blocking calls that have just timed out.
  context.after(0s, Name() / "round", [this, which] {
    for (Machine& machine : machines_) machine.fire_timers(which);
    errand_->fire_timers();
  });
}

Task<HttpResponse> Cluster::send(Sender sender, HttpRequest request) {
  const bool recorded = sender.name != unrecorded;
  const std::uint64_t task = sender.name.hash;
  const Name name =
      sender.sent == 0 || !recorded ? sender.name : (sender.name / "then")[sender.sent];
  const auto pending = std::make_shared<Pending>(
      Pending{{name, task, recorded, std::move(request)}, sender.lane, context.kernel.current()});
  const auto latency = [=, this](Name::Word way) {
    return recorded ? context.latency(name / way, task) : latencies.front();
  };
  const auto finish = [this, waiting = std::weak_ptr(pending)](HttpResponse response) {
    const std::shared_ptr<Pending> still = waiting.lock();
    if (!still || still->response) return;
    still->response = std::move(response);
    context.kernel.wake(still->waiter);
  };
  const Disturbance fault =
      recorded ? disturb(context, name, {Role::world}, task, "the shop") : Disturbance();
  pending->exchange.on_response = [=, this](const HttpResponse& response) {
    context.stir();
    if (fault.reply_lost) return;
    context.after(fault.reply_delay > 0s ? fault.reply_delay : latency("back"), name / "back",
                  [finish, response] { finish(response); });
  };
  if (!fault.request_lost)
    context.after(fault.request_delay + latency("out"), name,
                  [this, pending] { balance(pending); });
  const bool reset = fault.request_lost || fault.reply_lost;
  const auto give_up = [finish] { finish({.body = "no answer came in time"}); };
  const ScopedEntry timeout{
      context.kernel.event_queue(),
      context.after(reset ? 1ms : sender.patience, name / "time-out", give_up)};
  co_await context.kernel.suspend();
  co_return *pending->response;
}

HttpResponse Cluster::query(const std::string& sql, const ShopAccess::Texts& parameters) {
  if (!postgres_) return {500, {}, R"(It needs "postgresql" in service.uses)"};
  return postgres_->query_for_user(sql, parameters);
}

// One at a time.
Task<HttpResponse> Cluster::execute(std::string command,
                                    std::map<std::string, std::string> variables) {
  while (errand_->is_taken()) co_await context.sleep(10ms);
  errand_->start(command, std::move(variables));
  for (Duration wait = 1ms; errand_->is_running() && wait < 1min; wait *= 2)
    co_await context.sleep(wait);
  co_return errand_->finish();
}

// The balancer skips an instance that is not up, but cannot tell that one is frozen.
void Cluster::balance(const std::shared_ptr<Pending>& pending) {
  context.stir();
  const std::uint32_t count = context.scenario.cluster.instances;
  std::uint64_t first = pending->sender;
  if (count > 1 && pending->exchange.recorded)
    first += context.choose(route_question(pending->exchange.name, count));
  for (std::uint32_t offset = 0; offset < count; ++offset) {
    Machine& instance = machines_[(first + offset) % count];
    if (instance.is_up()) return instance.serve(pending->exchange);
  }
  pending->exchange.on_response(bad_gateway());
}

}  // namespace lastseat::sim::lockstep
