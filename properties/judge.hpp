#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "model/facts/kinds.hpp"
#include "model/facts/names.hpp"
#include "model/facts/use.hpp"
#include "properties/load.hpp"
#include "traces/event.hpp"
#include "traces/trace.hpp"

namespace lastseat::properties {

struct PropertyInfo {
  std::string name;
  std::string meaning;    // One plain sentence.
  bool eventual = false;  // A liveness property, judged once the run has drained.
};

// Every property, in the order of reports. `deterministic` is listed, but only a sweep judges it.
const std::vector<PropertyInfo>& all_properties();

// What any number of runs covered. Totals do not depend on the order in which runs are added.
struct Coverage {
  using Counts = std::map<std::string, std::uint64_t, std::less<>>;

  std::uint64_t tickets = 0;  // Distinct tickets, the last buyers' left out.
  std::uint64_t holds = 0;    // Distinct bookings granted, the last buyers' left out.
  Counts faults_fired;
  Counts reached;
  std::map<int, std::uint64_t> hold_replies;
  // For each property, the runs in which it had something to judge.
  Counts exercised;
  // For each property, the cases that it judged and those that it had to excuse.
  Counts judged;
  Counts excused;
  // For each part that is not its key's default, as "design.key=part", the runs in which it ran.
  // Unlike the other counts, these may be zero.
  Counts parts_run;
  Load load;

  void add(const Coverage& other);
};

// Feeds a history to the properties' monitors. One judge serves run after run.
class Judge : public traces::EventSink {
 public:
  using Uses = boost::container::small_vector<model::Use, 8>;

  // With `never`, a property that is broken is still judged, and each violation is kept.
  enum class Stop { at_first_failure, at_the_end, never };

  // Judges the properties named, or all of them if none is. Throws std::invalid_argument for a
  // name that is not listed.
  Judge(const traces::Terms& terms, std::span<const std::string> properties, Stop stop);
  ~Judge() override;

  // For a history whose seats, buyers and ids have names of their own.
  void use_names(model::Names names);

  // Forgets the last run.
  void reset();
  // The same, for a run that has these terms.
  void begin(const traces::Terms& terms) override;
  bool observe(const traces::Event& event) override;

  const traces::Terms& terms() const;
  // The first violation of each property broken so far, in the order in which they happened.
  const std::vector<traces::Failure>& failures() const;
  void add_coverage_to(Coverage& coverage) const;
  // Resets the case counts, so that a replayed prefix is not counted twice in the coverage.
  void forget_cases();

  // Equal for two histories only if every continuation gets the same verdicts after both. It
  // leaves out what is kept only for messages, evidence and coverage.
  std::uint64_t state_hash() const;
  // For partial-order reduction. Steps of different tasks commute unless their events' uses
  // conflict, they touch the same Redis key, or the clock moves between them.
  Uses uses_of(const traces::Event& event) const;
  // The kinds of event that all conflict with each other.
  model::Kinds order_sensitive_kinds() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lastseat::properties
