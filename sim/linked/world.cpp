#include "sim/linked/world.hpp"

#include <algorithm>

#include "sim/stage/fingerprint.hpp"
#include "sim/stage/timing.hpp"

namespace lastseat::sim {
namespace {

using Phase = Context::Phase;

// How often the director is asked to advance. Ticks start at an odd offset, so that none falls on
// the same instant as a hold's deadline.
constexpr Duration tick_period = 2min;
constexpr Duration tick_offset = 7s + 777ms;

std::int64_t tick_after(Duration time) {
  return (time - tick_offset + tick_period - 1us) / tick_period;
}

}  // namespace

struct World::BalancedCall : HttpCall {
  BalancedCall(World& in, std::uint32_t from) : world(in), sender(from) {}
  void arrive() override { world.balance(*this); }

  World& world;
  std::uint32_t sender;
};

World::World(Context& context, const impl::Service& service, sql::Engine& engine,
             Interposer* interposer)
    : context_(context),
      service_(service),
      network_(context),
      outside_({Role::world}),
      database_(context, network_, engine, service.needs()),
      director_(*this, *this, context, context.scenario, context.options,
                {.hold_for = context.scenario.sale.hold_for,
                 .calls_per_second = context.scenario.cluster.provider_rate,
                 .slow_troubles = true},
                {}) {
  const SharedServices shared{context,
                              network_,
                              service,
                              database_,
                              director_.provider(),
                              outside_.process,
                              [this](std::uint64_t task) { start_outage(task); }};
  for (std::uint32_t number = 1; number <= context.scenario.cluster.instances; ++number) {
    instances_.push_back(std::make_unique<Instance>(shared, number, interposer));
  }
}

World::~World() {
  context_.ended = true;
  context_.kernel.shut_down();
}

void World::put_on_sale() {
  service_.check_terms(new_event_of(context_.scenario, director_.shop().event));
  context_.phase = Phase::closing;
  spawn(Name() / "set-up", 0, create_events());
  while (!context_.ended && context_.kernel.step()) {
  }
}

Task<void> World::create_events() {
  co_await director_.put_on_sale();
  context_.ended = true;
}

void World::run() {
  for (const std::unique_ptr<Instance>& instance : instances_) instance->start();
  director_.let_crowd_in();
  schedule_tick(0);
  Explorer* const explorer = context_.options.explorer;
  do {
    take_steps();
  } while (explorer != nullptr && explorer->rewind(*this));
}

void World::take_steps() {
  Kernel& kernel = context_.kernel;
  Explorer* const explorer = context_.options.explorer;
  while (!context_.ended) {
    if (explorer != nullptr && (kernel.has_work_now() || kernel.event_queue().advance()) &&
        !explorer->before_step(*this))
      return;
    kernel.step();
    ++steps_;
    if (steps_ % 4096 == 0 && steps_ > step_budget()) {
      record({.kind = Kind::service_error, .text = "the service spins: its work never ends"});
      record({.kind = Kind::stuck, .text = "the service's work never ends"});
    }
  }
}

// The livelock limit: far more steps than any terminating sale has needed.
std::uint64_t World::step_budget() const {
  const Scenario& scenario = context_.scenario;
  const std::uint64_t per_buyer = scenario.sale.room_size != 0 ? 200'000 : 2'000;
  const Duration reached = std::max(context_.kernel.now(), context_.long_waits.resume_at());
  const std::uint64_t seconds = (reached - context_.long_waits.skipped()) / 1s;
  return 300'000 +
         (scenario.sale.second_event ? 2 : 1) * per_buyer * scenario.buyers.orders *
             (scenario.buyers.count + scenario.sale.seats) +
         20 * seconds * scenario.cluster.instances;
}

void World::schedule_tick(std::int64_t round) {
  const Duration wait = tick_offset + tick_period * round - context_.kernel.now();
  const Name name = (Name() / "look")[round];
  context_.kernel.event_queue().add(name, 0, wait, [this, name, round] {
    context_.touch(Explorer::everything, true);
    if (!exhaustive()) maybe_restart_redis(context_, name);
    director_.advance(context_.kernel.now());
    schedule_tick(std::max(round + 1, tick_after(context_.long_waits.resume_at())));
  });
}

ServiceStatus::Rest World::rest() const {
  const bool serving = std::ranges::any_of(instances_, &Instance::is_serving);
  return {serving ? "a request is never answered" : ""};
}

bool World::catch_up() {
  const Duration now = context_.kernel.now();
  const std::optional<Duration> moment = context_.long_waits.take_next(now);
  if (!moment) return false;
  context_.long_waits.leap(now, *moment);
  context_.last_work = std::max(context_.last_work, *moment);
  return true;
}

void World::expect_slow_trouble(Duration delay) {
  context_.long_waits.expect(delay > 0s ? context_.kernel.now() + delay : 0s);
}

// The outage outlasts the provider's idempotency keys, but not its webhook retries.
void World::start_outage(std::uint64_t task) {
  constexpr Duration length = LongWaits::over_a_day;
  const Duration now = context_.kernel.now();
  context_.record_fault(Fault::crash, {Role::world}, "every instance goes down", task, length,
                        length);
  context_.outage_until = now + length;
  context_.long_waits.leap(now, context_.outage_until);
  // The webhooks that failed meanwhile bring more work.
  context_.last_work = context_.outage_until + WebhookSender::longest_retry;
  for (const std::unique_ptr<Instance>& instance : instances_) {
    if (instance->is_up()) instance->go_down(length, false);
  }
}

Instant World::now() {
  learn(context_.kernel.now().count());
  return context_.now();
}

void World::spawn(Name name, std::uint64_t given, Task<void> task) {
  context_.kernel.spawn(outside_.process, name, given, std::move(task));
}

void World::spawn_after(Duration delay, Name name, std::uint64_t given, Task<void> task) {
  context_.kernel.event_queue().add(name, given, delay,
                                    [this, name, given, later = std::move(task)]() mutable {
                                      spawn(name, given, std::move(later));
                                    });
}

std::uint32_t World::choose(const Question& question) {
  const std::uint32_t answer = context_.choose(question);
  if (answer != 0) learn(question.name[answer].hash);
  return answer;
}

std::optional<Instant> World::deadline_of(impl::BookingId booking) {
  const std::optional<Instant> deadline = context_.deadline_of(booking);
  learn(deadline.value_or(Instant()).time_since_epoch().count());
  return deadline;
}

std::optional<Duration> World::until_a_key_expires() {
  const std::optional<Duration> wait = context_.until_a_key_expires();
  learn(wait.value_or(0s).count());
  return wait;
}

Task<impl::Response> World::request(Name name, std::uint32_t sender, impl::Request request,
                                    Duration patience) {
  const auto call = make_one<BalancedCall>(*this, sender);
  network_.open(*call, outside_, Peer::shop, name);
  call->content = fingerprint(request);
  call->request = std::move(request);
  network_.set_timeout(*call, patience);
  network_.send(call);
  co_await context_.kernel.suspend();
  if (!call->answered()) co_return impl::Response();
  co_return std::move(call->response);
}

// By default consecutive buyers go to different instances. The balancer skips an instance that is
// down, but cannot tell that one is frozen.
void World::balance(BalancedCall& call) {
  const auto count = static_cast<std::uint32_t>(instances_.size());
  std::uint64_t first = call.sender;
  if (count > 1 && !exhaustive()) first += context_.choose(route_question(call.name, count));
  for (std::uint32_t offset = 0; offset < count; ++offset) {
    Instance& instance = *instances_[(first + offset) % count];
    context_.touch(instance.health(), false);
    if (!instance.is_up()) continue;
    instance.serve(&call);
    return;
  }
  call.response = {.status = 502, .error = "bad_gateway"};
  network_.answer(call, fingerprint(call.response));
}

std::uint64_t World::state_hash() const {
  const Duration partitioned = outside_.partitioned_until[static_cast<std::size_t>(Peer::shop)];
  std::uint64_t hash =
      traces::hash_of(context_.kernel.state_hash(), database_.state_hash(),
                      context_.redis.state_hash(context_.now()), context_.broker.state_hash(),
                      director_.provider().state_hash(), context_.phase,
                      context_.long_waits.state_hash(context_.kernel.now()),
                      std::max(partitioned - context_.kernel.now(), Duration::zero()).count());
  // Phases change only at ticks, so these times are rounded to ticks, which merges more states.
  if (context_.phase == Phase::selling) {
    hash = traces::hash_of(hash, tick_after(director_.faults_stop_at()), context_.deadlines_hash());
  }
  if (context_.phase != Phase::closing)
    hash = traces::mix(hash, tick_after(director_.settled_at()));
  for (const std::unique_ptr<Instance>& instance : instances_)
    hash = traces::mix(hash, instance->state_hash());
  return hash;
}

}  // namespace lastseat::sim
