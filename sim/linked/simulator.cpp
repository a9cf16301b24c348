#include "sim/linked/simulator.hpp"

#include "sim/linked/world.hpp"
#include "sim/scenarios/draw.hpp"
#include "traces/support/rewindable_heap.hpp"

namespace lastseat::sim {
namespace {

constexpr Instant sale_opening = std::chrono::sys_days(std::chrono::January / 1 / 2030) + 10h;

constexpr Instant sale_eve = sale_opening - 24h;

class AllDefaults : public Chooser, public traces::EventSink {
 public:
  std::uint32_t choose(const Question& /*question*/) override { return 0; }
  bool observe(const Event& event) override {
    if (event.kind == Kind::service_error) throw impl::BadDesign(std::string(event.text));
    return true;
  }
};

// A service keeps no state, so no snapshot need copy it.
impl::Service assemble(const impl::Design& design) {
  const traces::RewindableHeap::Outside unchanging;
  return impl::Service(design);
}

void migrate(sql::Engine& engine, const impl::Service& service, Interposer* interposer) {
  const sql::SessionId session = engine.connect();
  for (const impl::Migration& migration : service.migrations()) {
    for (const impl::Sql& statement : migration.statements) {
      const impl::Sql sent = interposer != nullptr ? interposer->migration(statement) : statement;
      const impl::Result result = engine.execute(session, sent).value();
      if (result.failure) {
        throw impl::BadDesign("migration " + migration.name + ": " + result.failure->message);
      }
    }
  }
  engine.disconnect(session);
}

}  // namespace

struct Simulator::Parts {
  Parts(const Scenario& sale, Interposer* between)
      : scenario(sale), service(assemble(sale.design)), interposer(between) {}

  bool accepts_a_waiting_room() const {
    impl::NewEvent event = new_event_of(scenario);
    event.room_size = 1;
    try {
      service.check_terms(event);
    } catch (const impl::BadDesign&) {
      return false;
    }
    return true;
  }

  void put_on_sale(const Scenario& sale) {
    engine.set_time(sale_eve);
    AllDefaults defaults;
    const RunOptions options;
    Context context(sale, options, defaults, defaults, sale_eve, {});
    World(context, service, engine).put_on_sale();
    redis = std::move(context.redis);
  }

  Scenario scenario;
  const impl::Service service;
  Interposer* interposer;
  sql::Engine engine;
  redis::Store redis;
  bool event_in_checkpoint = false;
};

// Each run restores a checkpoint of the stores. It includes the event unless runs draw its terms.
Simulator::Simulator(const Scenario& scenario, Interposer* interposer)
    : parts_(std::make_unique<Parts>(scenario, interposer)) {
  Scenario& own = parts_->scenario;
  if (own.draws(Drawn::room_size) && !parts_->accepts_a_waiting_room())
    own.drawn.reset(static_cast<std::size_t>(Drawn::room_size));
  parts_->event_in_checkpoint =
      std::ranges::none_of(std::array{Drawn::seats, Drawn::limit, Drawn::on_decline,
                                      Drawn::room_size, Drawn::second_event},
                           [&](Drawn key) { return own.draws(key); });

  parts_->engine.set_time(sale_eve);
  migrate(parts_->engine, parts_->service, interposer);
  parts_->engine.checkpoint();
  parts_->put_on_sale(own);
  if (parts_->event_in_checkpoint) parts_->engine.checkpoint();
}

Simulator::~Simulator() = default;

std::span<const std::string> Simulator::chosen_parts() const {
  return parts_->service.chosen_parts();
}

RunSummary Simulator::run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) {
  std::optional<Scenario> drawn;
  if (options.mode == traces::TimeMode::timed && options.script == nullptr)
    drawn = draw_sale(parts_->scenario, chooser);
  const Scenario& sale = drawn ? *drawn : parts_->scenario;

  parts_->engine.restore();
  if (!parts_->event_in_checkpoint) parts_->put_on_sale(sale);
  parts_->service.take_parts_used();
  sink.begin(terms_of(sale));
  // Neither is on the stack, which an explorer cannot rewind.
  const auto context =
      std::make_unique<Context>(sale, options, chooser, sink, sale_opening, parts_->redis);
  std::make_unique<World>(*context, parts_->service, parts_->engine, parts_->interposer)->run();
  context->summary.parts_used = parts_->service.take_parts_used();
  return context->summary;
}

}  // namespace lastseat::sim
