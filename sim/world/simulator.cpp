#include "sim/world/simulator.hpp"

#include "sim/world/world.hpp"

namespace lastseat::sim {
namespace {

constexpr Instant sale_opening = std::chrono::sys_days(std::chrono::January / 1 / 2030) + 10h;

class NothingByChance : public Chooser, public traces::EventSink {
 public:
  std::uint32_t choose(const Question& /*question*/) override { return 0; }
  bool observe(const Event& event) override {
    if (event.kind == Kind::service_error) throw impl::BadDesign(std::string(event.text));
    return true;
  }
};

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
      : scenario(sale), service(sale.design), interposer(between) {}

  Scenario scenario;
  impl::Service service;
  Interposer* interposer;
  sql::Engine engine;
  redis::Store redis;
};

// The schema and the event are made once. Each run then starts from a copy of the stores.
Simulator::Simulator(const Scenario& scenario, Interposer* interposer)
    : parts_(std::make_unique<Parts>(scenario, interposer)) {
  const Instant eve = sale_opening - 24h;
  parts_->engine.set_time(eve);
  migrate(parts_->engine, parts_->service, interposer);
  NothingByChance dull;
  const RunOptions options;
  Context context(parts_->scenario, options, dull, dull, eve, {});
  World(context, parts_->service, parts_->engine).put_on_sale();
  parts_->redis = context.redis;
  parts_->engine.checkpoint();
}

Simulator::~Simulator() = default;

RunSummary Simulator::run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) {
  parts_->engine.restore();
  Context context(parts_->scenario, options, chooser, sink, sale_opening, parts_->redis);
  World(context, parts_->service, parts_->engine, parts_->interposer).run();
  return context.summary;
}

}  // namespace lastseat::sim
