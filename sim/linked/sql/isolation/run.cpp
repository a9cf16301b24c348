#include "sim/linked/sql/isolation/run.hpp"

#include <algorithm>

#include "sim/linked/sql/isolation/schedules.hpp"
#include "sim/linked/sql/isolation/tester.hpp"

namespace lastseat::sim::sql::isolation {
namespace {

constexpr std::size_t max_output_bytes = std::size_t{256} << 20;

std::string unused_steps(const Spec& spec) {
  std::vector<bool> used(spec.steps.size(), spec.permutations.empty());
  for (const Schedule& schedule : spec.permutations) {
    for (const Turn& turn : schedule) used[turn.step] = true;
  }
  std::string lines;
  for (std::size_t step = 0; step < used.size(); ++step) {
    if (!used[step]) lines += "unused step name: " + spec.steps[step].name + "\n";
  }
  return lines;
}

// Counts through every way of deciding a schedule's races, as an odometer would.
class Races {
 public:
  std::size_t decide(std::size_t rivals) {
    if (used_ == decisions_.size()) decisions_.push_back({0, rivals});
    return decisions_[used_++].winner % rivals;
  }

  bool advance() {
    used_ = 0;
    while (!decisions_.empty() && ++decisions_.back().winner == decisions_.back().rivals)
      decisions_.pop_back();
    return !decisions_.empty();
  }

 private:
  struct Decision {
    std::size_t winner;
    std::size_t rivals;
  };

  std::vector<Decision> decisions_;
  std::size_t used_ = 0;
};

class NeverCheck {
 public:
  NeverCheck(const Spec& spec, const std::string& query, const Options& options)
      : spec_(spec),
        query_{query},
        schedules_(spec, options.max_schedules),
        runs_left_(10 * options.max_schedules),
        clients_(spec.sessions.size() + 1, options.max_rows, options.start),
        tester_(spec, clients_) {}

  NeverResult run(const std::function<bool()>& stopped) && {
    tester_.set_up();
    if (clients_.in_transaction(spec_.sessions.size()))
      throw SpecError(0, "the setup never commits");
    clients_.checkpoint();
    while (const Schedule* schedule = schedules_.next()) {
      result_.complete = !stopped || !stopped();
      if (!result_.complete) break;
      try_all_races(*schedule);
    }
    result_.errors = tester_.errors;
    return std::move(result_);
  }

 private:
  void try_all_races(const Schedule& schedule) {
    Races races;
    bool possible = false;
    bool violated = false;
    std::size_t furthest = 0;
    do {
      if (runs_left_-- == 0)
        throw SpecError(0, "too many sessions wake together to try each order");
      clients_.restore();
      clients_.decide_races([&](std::size_t rivals) { return races.decide(rivals); });
      tester_.output.clear();
      tester_.endings.clear();
      tester_.set_up_sessions();
      const std::optional<std::size_t> stuck = tester_.play(schedule, schedules_.are_generated());
      if (!stuck) end_sessions();
      if (!stuck) note_work_done();
      clients_.decide_races({});
      tester_.drop_sessions();
      furthest = std::max(furthest, stuck.value_or(0));
      possible = possible || !stuck;
      violated = !stuck && finds_rows(schedule);
    } while (!violated && races.advance());
    if (!possible) schedules_.skip_same_start(furthest);
    result_.schedules += possible ? 1 : 0;
    result_.violations += violated ? 1 : 0;
  }

  void end_sessions() {
    tester_.tear_down_sessions();
    for (std::size_t session = 0; session < spec_.sessions.size(); ++session) {
      if (clients_.has_uncommitted_work(session))
        result_.unfinished_sessions.insert(spec_.sessions[session].name);
    }
  }

  void note_work_done() {
    const std::set<std::string>& changed = clients_.changed_tables();
    result_.changed_tables.insert(changed.begin(), changed.end());
    for (const auto& [step, ending] : tester_.endings) {
      NeverResult::StepRecord& record = result_.step_records[step];
      record.succeeded = record.succeeded || !ending.error;
      record.statements = std::max(record.statements, ending.statements);
      if (record.error.empty()) record.error = ending.error.value_or("");
    }
  }

  const Reply& ask() {
    try {
      return tester_.run_alone(query_);
    } catch (const SpecError& error) {
      throw QueryError(error.what());
    }
  }

  bool finds_rows(const Schedule& schedule) {
    const Reply& reply = ask();
    if (reply.result->failure) throw QueryError(reply.result->failure->message);
    if (reply.result->column_count == 0 || reply.messages.size() != 1) {
      throw QueryError("it must be one statement that returns rows");
    }
    if (reply.result->empty()) return false;
    if (result_.violations == 0) {
      for (const Turn& turn : schedule) result_.steps.push_back(spec_.steps[turn.step].name);
      result_.transcript = tester_.output;
      result_.rows = reply.messages[0].text;
    }
    return true;
  }

  const Spec& spec_;
  SqlBlock query_;
  Schedules schedules_;
  std::uint64_t runs_left_;
  Clients clients_;
  Tester tester_;
  NeverResult result_;
};

}  // namespace

Transcript run_spec(const Spec& spec, const Options& options) {
  Schedules schedules(spec, options.max_schedules);
  Clients clients(spec.sessions.size() + 1, options.max_rows, options.start);
  Tester tester(spec, clients);
  tester.output = "Parsed test spec with " + std::to_string(spec.sessions.size()) + " sessions\n";
  while (const Schedule* schedule = schedules.next()) {
    const std::size_t printed = tester.output.size();
    if (printed > max_output_bytes) throw SpecError(0, "the output would exceed 256 MiB");
    tester.announce(*schedule);
    tester.set_up();
    tester.set_up_sessions();
    const std::optional<std::size_t> stuck = tester.play(*schedule, schedules.are_generated());
    if (stuck) tester.drop_sessions();
    tester.tear_down_sessions();
    tester.tear_down();
    if (!stuck) continue;
    tester.output.resize(printed);
    schedules.skip_same_start(*stuck);
  }
  return {std::move(tester.output), unused_steps(spec) + tester.warnings};
}

NeverResult check_never(const Spec& spec, const std::string& query, const Options& options,
                        const std::function<bool()>& stopped) {
  return NeverCheck(spec, query, options).run(stopped);
}

}  // namespace lastseat::sim::sql::isolation
