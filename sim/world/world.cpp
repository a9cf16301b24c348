#include "sim/world/world.hpp"

#include <algorithm>

#include "sim/actors/fingerprint.hpp"
#include "sim/actors/last_buyers.hpp"
#include "sim/actors/script.hpp"

namespace lastseat::sim {
namespace {

using Phase = Context::Phase;

constexpr Topic route_topic(Nature::timing, "route");
constexpr Topic thorough_topic(Nature::plan, "thorough-last-buyers");

// How often the world looks whether a phase is over. The offset keeps it clear of every deadline.
constexpr Duration look_period = 2min;
constexpr Duration look_offset = 7s + 777ms;
// Faults outlast the last hold by this much, so that they also meet the work of cleaning up.
constexpr Duration faulty_aftermath = 3min;

std::int64_t look_after(Duration time) {
  return (time - look_offset + look_period - 1us) / look_period;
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
      database_(context, network_, engine),
      provider_(*this, {.hold_for = context.scenario.sale.hold_for,
                        .calls_per_second = context.scenario.cluster.provider_rate,
                        .slow_troubles = true}),
      shop_{*this, context.scenario, impl::EventId{1},
            [this](Name name, impl::ProviderCall call) {
              return provider_.serve(name, std::move(call));
            },
            [this](Name name, impl::Webhook webhook) {
              return provider_.send_stray(name, std::move(webhook));
            }},
      crowd_(shop_, context.options.cast) {
  const Surroundings around{context,
                            network_,
                            service,
                            database_,
                            provider_,
                            outside_.process,
                            [this](std::uint64_t task) { start_outage(task); }};
  for (std::uint32_t number = 1; number <= context.scenario.cluster.instances; ++number) {
    instances_.push_back(std::make_unique<Instance>(around, number, interposer));
  }
  if (context.scenario.sale.second_event)
    second_ = std::make_unique<SecondSale>(shop_, context.options.cast);
}

World::~World() {
  context_.ended = true;
  context_.kernel.shut_down();
}

void World::put_on_sale() {
  service_.check_terms(new_event_of(context_.scenario, shop_.event));
  context_.phase = Phase::closing;
  spawn(Name() / "set-up", 0, create_events());
  while (!context_.ended && context_.kernel.step()) {
  }
}

Task<void> World::create_events() {
  co_await create_event(shop_);
  if (second_) co_await create_event(second_->shop());
  context_.ended = true;
}

Task<void> World::create_event(const Shop& shop) {
  impl::Request creation{.body = new_event_of(shop.scenario, shop.event)};
  const impl::Response response =
      co_await shop.stage.request(Name() / "new event", 0, std::move(creation), 24h);
  if (response.status != 201) {
    throw impl::BadDesign("the service answered " + std::to_string(response.status) + " (" +
                          response.error + ") when asked to put the event on sale");
  }
}

void World::run() {
  for (const std::unique_ptr<Instance>& instance : instances_) instance->start();
  if (context_.options.script != nullptr) {
    crowd_.add(Name() / "script", context_.options.script->play(shop_));
  } else {
    crowd_.start();
    if (second_) second_->crowd().start();
  }
  look_again(0);
  Kernel& kernel = context_.kernel;
  Explorer* const explorer = context_.options.explorer;
  if (explorer != nullptr && !explorer->before_step(*this)) return;
  kernel.step();
  for (std::uint64_t steps = 1; !context_.ended; ++steps) {
    if (explorer != nullptr && kernel.agenda().advance() && !explorer->before_step(*this)) return;
    kernel.step();
    if (steps % 4096 == 0 && steps > step_budget()) {
      record({.kind = Kind::service_error, .text = "the service spins: its work never ends"});
      record({.kind = Kind::stuck, .text = "the service's work never ends"});
    }
  }
}

// Far more than any sale that comes to an end has needed.
std::uint64_t World::step_budget() const {
  const Scenario& scenario = context_.scenario;
  const std::uint64_t per_buyer = scenario.sale.room_size != 0 ? 200'000 : 2'000;
  const Duration reached = std::max(context_.kernel.now(), context_.long_waits.resume_at());
  const std::uint64_t seconds = (reached - context_.long_waits.skipped()) / 1s;
  return 300'000 +
         (second_ ? 2 : 1) * per_buyer * scenario.buyers.orders *
             (scenario.buyers.count + scenario.sale.seats) +
         20 * seconds * scenario.cluster.instances;
}

void World::look_again(std::int64_t round) {
  const Duration wait = look_offset + look_period * round - context_.kernel.now();
  const Name name = (Name() / "look")[round];
  context_.kernel.agenda().add(name, 0, wait, [this, name, round] {
    context_.touch(Explorer::everything, true);
    if (!exhaustive()) maybe_restart_redis(context_, name);
    direct();
    look_again(std::max(round + 1, look_after(context_.long_waits.resume_at())));
  });
}

Duration World::calm_from() const {
  return context_.last_hold + context_.scenario.sale.hold_for + faulty_aftermath;
}

Duration World::settled_from() const {
  const Scenario::Sale& sale = context_.scenario.sale;
  const Duration lapses = std::max(sale.hold_for, sale.room_size != 0 ? sale.room_lease : 0s);
  return std::max({context_.troubled_until, context_.last_hold + lapses, context_.last_lease,
                   context_.last_work}) +
         sale.settle_for;
}

void World::direct() {
  const Scenario& scenario = context_.scenario;
  const Duration now = context_.kernel.now();
  const bool gone = crowd_.gone() && (!second_ || second_->crowd().gone());
  const bool quiet = gone && !provider_.busy();
  const Duration arrivals =
      scenario.buyers.rate == 0 ? 0s : 1s * scenario.buyers.count / scenario.buyers.rate;
  const Duration longest_sale = arrivals + 8 * scenario.sale.hold_for + 1h;
  if (context_.phase == Phase::selling && ((quiet && now >= calm_from()) || now >= longest_sale)) {
    context_.phase = Phase::settling;
    record({.kind = Kind::faults_stopped});
  }
  // Everyone gives up in the end, so time that they take over their own plans is no hang.
  if (context_.phase != Phase::settling || now < settled_from() || !gone) return;
  const bool serving = std::ranges::any_of(instances_, &Instance::is_serving);
  if (quiet && !serving) {
    if (wait_for_slow_trouble()) return;
    const bool thorough =
        exhaustive() || context_.choose({Name() / "thorough", thorough_topic, 2, 500}) != 0;
    context_.phase = Phase::closing;
    spawn(
        Name() / "last buyers", 0,
        buy_what_is_left(shop_, crowd_.size() + 1, thorough, second_ ? &second_->shop() : nullptr));
  } else if (now >= std::max(longest_sale, settled_from()) + 2h) {
    record({.kind = Kind::stuck,
            .text = serving ? "a request is never answered" : "the provider's work never ends"});
  }
}

bool World::wait_for_slow_trouble() {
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

// Longer than the provider keeps an idempotency key, and shorter than it retries a webhook.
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
  context_.kernel.agenda().add(name, given, delay,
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

// Neighbours go to different instances unless the chooser says otherwise. The balancer skips an
// instance that is down, but cannot tell that one is frozen.
void World::balance(BalancedCall& call) {
  const auto count = static_cast<std::uint32_t>(instances_.size());
  std::uint64_t first = call.sender;
  if (count > 1 && !exhaustive())
    first += context_.choose({call.name / "route", route_topic, count, 300});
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
  std::uint64_t hash = traces::hash_of(
      context_.kernel.state_hash(), database_.state_hash(),
      context_.redis.state_hash(context_.now()), context_.broker.state_hash(),
      provider_.state_hash(), context_.phase, context_.long_waits.state_hash(context_.kernel.now()),
      std::max(partitioned - context_.kernel.now(), Duration::zero()).count());
  // Times that only say when a phase may end matter no more finely than the world looks.
  if (context_.phase == Phase::selling) {
    hash = traces::hash_of(hash, look_after(calm_from()), context_.deadlines_hash());
  }
  if (context_.phase != Phase::closing) hash = traces::mix(hash, look_after(settled_from()));
  for (const std::unique_ptr<Instance>& instance : instances_)
    hash = traces::mix(hash, instance->state_hash());
  return hash;
}

}  // namespace lastseat::sim
