#include "tests/properties/generators/cases.hpp"

#include <ostream>
#include <string>
#include <utility>

#include <rapidcheck.h>

#include "impl/service/service.hpp"
#include "model/refinement/reply_predictor.hpp"
#include "properties/sweep/seeds.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

using namespace std::chrono_literals;
using sim::Scenario;
using sim::Turn;

static_assert(Turn::most_buyers <= model::ReplyPredictor::buyers &&
              Turn::most_orders_each <= model::ReplyPredictor::orders_each &&
              Turn::most_seats <= model::most_seats);

// These draw inside rc::gen::exec, over the whole range at any size, and shrink to the first value.
template <class Number = std::uint32_t>
Number draw_between(std::type_identity_t<Number> least, std::type_identity_t<Number> most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(least, most + 1));
}

template <class Value>
Value draw_from(const std::vector<Value>& values) {
  return values.at(draw_between<std::size_t>(0, values.size() - 1));
}

bool draw_one_in(std::uint32_t count) { return draw_between(1, count) == count; }

void draw_terms(Scenario& scenario) {
  Scenario::Sale& sale = scenario.sale;
  scenario.drawn.reset();
  sale.seats = draw_between(1, 6);
  sale.price = draw_from<std::uint32_t>({5000, 1, 99'999'999});
  sale.hold_for = draw_from<sim::Duration>({10min, 2min, 25min});
  sale.limit = draw_one_in(3) ? draw_between(1, 3) : 0;
  sale.on_decline = draw_from<Scenario::Sale::OnDecline>(
      {Scenario::Sale::OnDecline::keep, Scenario::Sale::OnDecline::release});
  sale.map_lag = draw_from<sim::Duration>({5s, 1s, 1min});
  if (sale.room_size != 0) sale.room_size = draw_between(1, 4);
  sale.cancelled = draw_one_in(4);
  sale.ticket_refunds = draw_one_in(2);
  sale.second_event = draw_one_in(4);
  scenario.buyers = {.count = draw_between(1, 10),
                     .max_group = draw_between(1, 3),
                     .orders = draw_between(1, 2),
                     .same_keys = draw_one_in(4)};
}

void draw_world(Scenario& scenario) {
  if (scenario.cluster.instances > 1) scenario.cluster.instances = draw_between(1, 3);
  scenario.cluster.pool = draw_from<std::uint32_t>({8, 2, 1});
  scenario.buyers.patience = draw_from<sim::Duration>({30s, 2s});
  scenario.buyers.bots = draw_from<std::uint32_t>({0, 0, 30});
  for (std::size_t fault = 0; fault < scenario.faults.enabled.size(); ++fault) {
    if (draw_between(0, 3) == 0) scenario.faults.enabled.reset(fault);
  }
}

Scenario draw_sound_parts() {
  Scenario scenario;
  scenario.name = "sound-parts";
  for (const impl::DesignKey& key : impl::design_keys()) {
    std::vector<std::string> sound;
    for (const impl::DesignKey::Part& part : key.parts) {
      if (!part.flawed) sound.push_back(part.name);
    }
    if (sound.size() > 1 && draw_one_in(2)) scenario.design[key.name] = draw_from(sound);
  }
  return scenario;
}

Turn draw_turn() {
  using enum Turn::Verb;
  return {draw_from<Turn::Verb>({hold,        hold,      hold,      hold,          hold,
                                 pay,         pay,       release,   wait,          wait,
                                 wait,        decline,   open_page, open_page,     finish_page,
                                 finish_page, come_back, browse,    refund_ticket, refund_ticket,
                                 cancel_event}),
          draw_between(0, 3), draw_between(0, 5), draw_between(0, 2)};
}

TestCase draw_sale(Scenario scenario) {
  draw_terms(scenario);
  draw_world(scenario);
  // A smaller seed does not give a simpler run, so the trace's shrinker does that work instead.
  const auto seeds = rc::gen::inRange<std::uint64_t>(1, seed_limit);
  return {std::move(scenario), *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, seeds))};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const TestCase& test_case) {
  out << test_case.scenario.name;
  for (const std::string& setting : sim::differences(test_case.scenario, Scenario()))
    out << ' ' << setting;
  if (test_case.seed) return out << ", seed " << *test_case.seed;
  return out << ", " << test_case.turns.size() << " commands";
}

rc::Gen<TestCase> sales_of(const Scenario& base) {
  return rc::gen::exec([base] { return draw_sale(base); });
}

rc::Gen<TestCase> sales_of_sound_parts() {
  return rc::gen::exec([] {
    Scenario scenario = draw_sound_parts();
    try {
      if (impl::Service(scenario.design).needs().counted_stock)
        scenario.sale.stock = Scenario::Sale::Stock::counted;
    } catch (const impl::BadDesign& refusal) {
      RC_DISCARD(refusal.what());
    }
    return draw_sale(std::move(scenario));
  });
}

rc::Gen<TestCase> commands_for(const Scenario& base) {
  return rc::gen::exec([base] {
    TestCase test_case{base};
    Scenario& scenario = test_case.scenario;
    draw_terms(scenario);
    scenario.buyers.count = Turn::most_buyers;
    scenario.buyers.behaviour = Scenario::Buyers::Behaviour::in_turn;
    scenario.cluster.provider_rate = 0;
    scenario.faults.enabled.reset();
    test_case.turns = *rc::gen::resize(
        Turn::most_turns, rc::gen::container<std::vector<Turn>>(rc::gen::exec(draw_turn)));
    return test_case;
  });
}

}  // namespace lastseat::properties
