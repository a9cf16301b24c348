#include "properties/judge.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <stdexcept>
#include <utility>

#include "model/facts.hpp"
#include "properties/load_meter.hpp"
#include "properties/monitor.hpp"
#include "properties/registry.hpp"
#include "properties/tally.hpp"
#include "traces/hash.hpp"

namespace lastseat::properties {
namespace {

// A story has room for few events, and the latest are the nearest to the failure.
constexpr std::size_t most_evidence = 12;

// One property's monitor, and how it has fared in this run.
class Case final : public Hearing {
 public:
  Case(const Property& property, const model::Facts& known, const model::Names& naming,
       std::vector<traces::Failure>& failures)
      : Hearing(known, naming),
        name(property.info.name),
        monitor(property.make_monitor()),
        failures_(failures) {}

  void fail(std::string message, std::vector<std::size_t> evidence) override {
    if (std::exchange(broken, true)) return;
    was_exercised = true;
    evidence.push_back(facts.event_index());
    std::erase(evidence, model::no_event);
    std::ranges::sort(evidence);
    evidence.erase(std::unique(evidence.begin(), evidence.end()), evidence.end());
    if (evidence.size() > most_evidence) {
      evidence.erase(evidence.begin(), evidence.end() - most_evidence);
    }
    failures_.push_back({name, std::move(message), std::move(evidence)});
  }

  void exercised() override { was_exercised = true; }

  std::string name;
  std::unique_ptr<Monitor> monitor;
  bool broken = false;
  bool was_exercised = false;

 private:
  std::vector<traces::Failure>& failures_;
};

}  // namespace

struct Judge::State {
  model::Facts facts;
  Stop stop;
  model::Names names;
  Tally tally;
  LoadMeter load_meter;
  std::vector<traces::Failure> failures;
  std::deque<Case> cases;
  std::array<std::vector<Case*>, traces::kind_count> watchers;
  model::Kinds ordered = model::Facts::ordered;
};

Judge::Judge(const traces::Terms& terms, std::span<const std::string> properties, Stop stop)
    : state_(std::make_unique<State>(State{model::Facts(terms), stop})) {
  for (const std::string& name : properties) {
    if (!is_property(name)) throw std::invalid_argument("unknown property \"" + name + '"');
  }
  State& state = *state_;
  if (terms.release_on_decline)
    state.ordered = state.ordered | model::Kinds{traces::Kind::declined};
  for (const Property& property : registered_properties()) {
    const bool wanted =
        properties.empty() || std::ranges::find(properties, property.info.name) != properties.end();
    if (!wanted || !property.make_monitor) continue;
    Case& added = state.cases.emplace_back(property, state.facts, state.names, state.failures);
    state.ordered = state.ordered | added.monitor->ordered(terms);
    const model::Kinds watched = added.monitor->watches(terms);
    for (std::size_t kind = 0; kind < traces::kind_count; ++kind) {
      if (watched.contains(static_cast<traces::Kind>(kind)))
        state.watchers.at(kind).push_back(&added);
    }
  }
  reset();
}

Judge::~Judge() = default;

void Judge::use_names(model::Names names) { state_->names = std::move(names); }

void Judge::reset() {
  state_->facts.reset();
  state_->tally.reset();
  state_->load_meter.reset();
  state_->failures.clear();
  for (Case& each : state_->cases) {
    each.monitor->reset();
    each.broken = false;
    each.was_exercised = false;
  }
}

bool Judge::observe(const traces::Event& event) {
  State& state = *state_;
  state.facts.observe(event);
  if (Tally::watched.contains(event.kind)) state.tally.observe(event, state.facts);
  if (LoadMeter::watched.contains(event.kind)) state.load_meter.observe(event, state.facts);
  for (Case* each : state.watchers[static_cast<std::size_t>(event.kind)]) {
    if (!each->broken) each->monitor->observe(event, *each);
  }
  return state.stop == Stop::at_the_end || state.failures.empty();
}

const std::vector<traces::Failure>& Judge::failures() const { return state_->failures; }

void Judge::add_coverage_to(Coverage& coverage) const {
  state_->tally.add_to(coverage, state_->facts);
  state_->load_meter.add_to(coverage.load, state_->facts);
  for (const Case& each : state_->cases) {
    add_count(coverage.exercised, each.name, each.was_exercised ? 1 : 0);
  }
}

std::uint64_t Judge::state_hash() const {
  std::uint64_t hash = state_->facts.state_hash();
  for (const Case& each : state_->cases) {
    hash = traces::mix(hash,
                       each.broken ? ~std::uint64_t{0} : each.monitor->state_hash(state_->facts));
  }
  return hash;
}

model::Kinds Judge::order_sensitive_kinds() const { return state_->ordered; }

}  // namespace lastseat::properties
