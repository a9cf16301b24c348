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
       std::vector<traces::Failure>& failures, std::string_view preface)
      : Hearing(known, naming),
        name(property.info.name),
        monitor(property.make_monitor()),
        failures_(failures),
        preface_(preface) {}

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
    if (std::ranges::count(failures_, name, &traces::Failure::property) != 0) return;
    failures_.push_back({name, std::string(preface_) + message, std::move(evidence)});
  }

  void exercised() override { was_exercised = true; }

  std::string name;
  std::unique_ptr<Monitor> monitor;
  bool broken = false;
  bool was_exercised = false;

 private:
  std::vector<traces::Failure>& failures_;
  std::string_view preface_;
};

// All that is known of one event's sale, and a case for each property.
struct Docket {
  Docket(const traces::Terms& terms, bool second) : facts(terms), is_second(second) {}

  void observe(const traces::Event& event) {
    const bool shared = !traces::concerns_one_sale(event.kind);
    if (!shared && event.second_event != is_second) return facts.pass_over(event);
    facts.observe(event);
    if (!shared || !is_second) {
      if (Tally::watched.contains(event.kind)) tally.observe(event, facts);
      if (LoadMeter::watched.contains(event.kind)) load_meter.observe(event, facts);
    }
    for (Case* each : watchers[static_cast<std::size_t>(event.kind)]) {
      if (!each->broken) each->monitor->observe(event, *each);
    }
  }

  model::Facts facts;
  bool is_second;
  Tally tally;
  LoadMeter load_meter;
  std::deque<Case> cases;
  std::array<std::vector<Case*>, traces::kind_count> watchers;
};

}  // namespace

struct Judge::State {
  void open_docket(const traces::Terms& terms, std::span<const std::string> properties) {
    Docket& docket = *dockets.emplace_back(std::make_unique<Docket>(terms, !dockets.empty()));
    for (const Property& property : registered_properties()) {
      const bool wanted = properties.empty() ||
                          std::ranges::find(properties, property.info.name) != properties.end();
      if (!wanted || !property.make_monitor) continue;
      Case& added = docket.cases.emplace_back(property, docket.facts, names, failures,
                                              docket.is_second ? "at the second event, " : "");
      ordered = ordered | added.monitor->ordered(terms);
      const model::Kinds watched = added.monitor->watches(terms);
      for (std::size_t kind = 0; kind < traces::kind_count; ++kind) {
        if (watched.contains(static_cast<traces::Kind>(kind)))
          docket.watchers.at(kind).push_back(&added);
      }
    }
  }

  Stop stop;
  model::Names names;
  std::vector<traces::Failure> failures;
  std::vector<std::unique_ptr<Docket>> dockets;
  model::Kinds ordered = model::Facts::ordered;
};

Judge::Judge(const traces::Terms& terms, std::span<const std::string> properties, Stop stop)
    : state_(std::make_unique<State>(State{stop})) {
  for (const std::string& name : properties) {
    if (!is_property(name)) throw std::invalid_argument("unknown property \"" + name + '"');
  }
  State& state = *state_;
  if (terms.release_on_decline)
    state.ordered = state.ordered | model::Kinds{traces::Kind::declined};
  state.open_docket(terms, properties);
  if (terms.second_event) state.open_docket(terms, properties);
  reset();
}

Judge::~Judge() = default;

void Judge::use_names(model::Names names) { state_->names = std::move(names); }

void Judge::reset() {
  state_->failures.clear();
  for (const std::unique_ptr<Docket>& docket : state_->dockets) {
    docket->facts.reset();
    docket->tally.reset();
    docket->load_meter.reset();
    for (Case& each : docket->cases) {
      each.monitor->reset();
      each.broken = false;
      each.was_exercised = false;
    }
  }
}

bool Judge::observe(const traces::Event& event) {
  for (const std::unique_ptr<Docket>& docket : state_->dockets) docket->observe(event);
  return state_->stop == Stop::at_the_end || state_->failures.empty();
}

const std::vector<traces::Failure>& Judge::failures() const { return state_->failures; }

void Judge::add_coverage_to(Coverage& coverage) const {
  for (const std::unique_ptr<Docket>& docket : state_->dockets) {
    docket->tally.add_to(coverage, docket->facts);
    docket->load_meter.add_to(coverage.load, docket->facts);
  }
  const std::deque<Case>& first = state_->dockets.front()->cases;
  const std::deque<Case>& last = state_->dockets.back()->cases;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const bool exercised = first[index].was_exercised || last[index].was_exercised;
    add_count(coverage.exercised, first[index].name, exercised ? 1 : 0);
  }
}

std::uint64_t Judge::state_hash() const {
  std::uint64_t hash = 0;
  for (const std::unique_ptr<Docket>& docket : state_->dockets) {
    hash = traces::mix(hash, docket->facts.state_hash());
    for (const Case& each : docket->cases) {
      hash = traces::mix(hash,
                         each.broken ? ~std::uint64_t{0} : each.monitor->state_hash(docket->facts));
    }
  }
  return hash;
}

model::Kinds Judge::order_sensitive_kinds() const { return state_->ordered; }

}  // namespace lastseat::properties
