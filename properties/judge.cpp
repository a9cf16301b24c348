#include "properties/judge.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <stdexcept>
#include <utility>

#include "model/facts/facts.hpp"
#include "properties/load_meter.hpp"
#include "properties/monitor.hpp"
#include "properties/registry.hpp"
#include "properties/tally.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::properties {
namespace {

// A report has room for few events, so only the latest are kept as evidence.
constexpr std::size_t most_evidence = 12;

// One property's monitor, with its result in this run.
class PropertyCheck final : public Hearing {
 public:
  PropertyCheck(const Property& property, const model::Facts& known, const model::Names& naming,
                std::vector<traces::Failure>& failures, std::string_view preface, bool lists_all)
      : Hearing(known, naming),
        name(property.info.name),
        monitor(property.make_monitor()),
        failures_(failures),
        preface_(preface),
        lists_all_(lists_all) {}

  void fail(std::string message, std::vector<std::size_t> evidence) override {
    if (lists_all_ && monitor->goes_on()) {
      if (!told_.insert(message).second) return;
    } else if (std::exchange(broken, true)) {
      return;
    }
    cases_judged = std::max<std::uint64_t>(cases_judged, 1);
    evidence.push_back(facts.event_index());
    std::erase(evidence, model::no_event);
    std::ranges::sort(evidence);
    evidence.erase(std::unique(evidence.begin(), evidence.end()), evidence.end());
    if (evidence.size() > most_evidence) {
      evidence.erase(evidence.begin(), evidence.end() - most_evidence);
    }
    if (!lists_all_ && std::ranges::count(failures_, name, &traces::Failure::property) != 0) return;
    failures_.push_back({name, std::string(preface_) + message, std::move(evidence)});
  }

  void exercised() override { ++cases_judged; }
  void excused() override { ++cases_excused; }

  std::string name;
  std::unique_ptr<Monitor> monitor;
  bool broken = false;
  std::uint64_t cases_judged = 0;
  std::uint64_t cases_excused = 0;

 private:
  std::vector<traces::Failure>& failures_;
  std::string_view preface_;
  bool lists_all_;
  std::set<std::string> told_;
};

// The facts and the monitors of one event's sale.
struct SaleMonitors {
  SaleMonitors(const traces::Terms& terms, bool second) : facts(terms), is_second(second) {}

  void observe(const traces::Event& event) {
    const bool shared = !traces::concerns_one_sale(event.kind);
    if (!shared && event.second_event != is_second) return facts.pass_over(event);
    const bool own = event.origin == traces::Origin::own;
    own ? facts.observe(event) : facts.pass_over(event);
    if (own && (!shared || !is_second)) {
      if (Tally::watched.contains(event.kind)) tally.observe(event, facts);
      if (LoadMeter::watched.contains(event.kind)) load_meter.observe(event, facts);
    }
    for (PropertyCheck* each : watchers[static_cast<std::size_t>(event.kind)]) {
      if (!each->broken && (own || each->monitor->watches_outsiders()))
        each->monitor->observe(event, *each);
    }
  }

  void set_terms(const traces::Terms& terms) {
    facts = model::Facts(terms);
    for (std::vector<PropertyCheck*>& list : watchers) list.clear();
    ordered = model::Facts::ordered;
    if (terms.release_on_decline) ordered = ordered | model::Kinds{traces::Kind::declined};
    for (PropertyCheck& each : checks) {
      ordered = ordered | each.monitor->ordered(terms);
      const model::Kinds watched = each.monitor->watches(terms);
      for (std::size_t kind = 0; kind < traces::kind_count; ++kind) {
        if (watched.contains(static_cast<traces::Kind>(kind))) watchers.at(kind).push_back(&each);
      }
    }
  }

  model::Facts facts;
  bool is_second;
  Tally tally;
  LoadMeter load_meter;
  std::deque<PropertyCheck> checks;
  model::Kinds ordered;
  std::array<std::vector<PropertyCheck*>, traces::kind_count> watchers;
};

}  // namespace

struct Judge::State {
  void add_sale(const traces::Terms& terms) {
    SaleMonitors& monitors = all_sales.emplace_back(terms, !all_sales.empty());
    for (const Property& property : registered_properties()) {
      const bool wanted = properties.empty() ||
                          std::ranges::find(properties, property.info.name) != properties.end();
      if (!wanted || !property.make_monitor) continue;
      monitors.checks.emplace_back(property, monitors.facts, names, failures,
                                   monitors.is_second ? "at the second event, " : "",
                                   stop == Stop::never);
    }
  }

  void set_terms(const traces::Terms& terms) {
    while (all_sales.size() < (terms.second_event ? 2U : 1U)) add_sale(terms);
    active.clear();
    for (SaleMonitors& monitors : all_sales) {
      if (monitors.is_second && !terms.second_event) continue;
      monitors.set_terms(terms);
      active.push_back(&monitors);
    }
  }

  Stop stop;
  std::vector<std::string> properties;
  model::Names names;
  std::vector<traces::Failure> failures;
  std::deque<SaleMonitors> all_sales;
  std::vector<SaleMonitors*> active;  // Those of the events that are on sale in this run.
};

Judge::Judge(const traces::Terms& terms, std::span<const std::string> properties, Stop stop)
    : state_(std::make_unique<State>()) {
  for (const std::string& name : properties) {
    if (!is_property(name)) throw std::invalid_argument("unknown property \"" + name + '"');
  }
  state_->stop = stop;
  state_->properties.assign(properties.begin(), properties.end());
  state_->set_terms(terms);
  reset();
}

Judge::~Judge() = default;

void Judge::use_names(model::Names names) { state_->names = std::move(names); }

void Judge::reset() {
  state_->failures.clear();
  for (SaleMonitors* monitors : state_->active) {
    monitors->facts.reset();
    monitors->tally.reset();
    monitors->load_meter.reset();
    for (PropertyCheck& each : monitors->checks) {
      each.monitor->reset();
      each.broken = false;
    }
  }
  forget_cases();
}

void Judge::forget_cases() {
  for (SaleMonitors* monitors : state_->active) {
    for (PropertyCheck& each : monitors->checks) each.cases_judged = each.cases_excused = 0;
  }
}

void Judge::begin(const traces::Terms& terms) {
  if (terms != this->terms()) state_->set_terms(terms);
  reset();
}

const traces::Terms& Judge::terms() const { return state_->active.front()->facts.terms(); }

bool Judge::observe(const traces::Event& event) {
  for (SaleMonitors* monitors : state_->active) monitors->observe(event);
  return state_->stop != Stop::at_first_failure || state_->failures.empty();
}

const std::vector<traces::Failure>& Judge::failures() const { return state_->failures; }

void Judge::add_coverage_to(Coverage& coverage) const {
  for (SaleMonitors* monitors : state_->active) {
    monitors->tally.add_to(coverage, monitors->facts);
    monitors->load_meter.add_to(coverage.load, monitors->facts);
  }
  for (std::size_t index = 0; index < state_->active.front()->checks.size(); ++index) {
    std::uint64_t judged = 0;
    std::uint64_t excused = 0;
    for (const SaleMonitors* monitors : state_->active) {
      judged += monitors->checks[index].cases_judged;
      excused += monitors->checks[index].cases_excused;
    }
    const std::string& name = state_->active.front()->checks[index].name;
    add_count(coverage.exercised, name, judged > 0 ? 1 : 0);
    add_count(coverage.judged, name, judged);
    add_count(coverage.excused, name, excused);
  }
}

std::uint64_t Judge::state_hash() const {
  std::uint64_t hash = 0;
  for (SaleMonitors* monitors : state_->active) {
    hash = traces::mix(hash, monitors->facts.state_hash());
    for (const PropertyCheck& each : monitors->checks) {
      hash = traces::mix(
          hash, each.broken ? ~std::uint64_t{0} : each.monitor->state_hash(monitors->facts));
    }
  }
  return hash;
}

Judge::Uses Judge::uses_of(const traces::Event& event) const {
  const SaleMonitors& monitors = *state_->active.front();
  Uses uses;
  std::uint64_t owner = 0;
  const auto add = [&](std::optional<model::Use> use) {
    ++owner;
    if (use) uses.push_back({traces::hash_of(owner, use->thing), use->written});
  };
  add(monitors.ordered.contains(event.kind) ? std::optional(model::Use{.written = true})
                                            : std::nullopt);
  add(model::Facts::use_of(event));
  for (const PropertyCheck& each : monitors.checks) add(each.monitor->use_of(event));
  return uses;
}

model::Kinds Judge::order_sensitive_kinds() const { return state_->active.front()->ordered; }

}  // namespace lastseat::properties
