#include "sim/linked/sql/isolation/doubt.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

namespace lastseat::sim::sql::isolation {
namespace {

// A pass is vacuous if the steps failed, or committed nothing that the query reads.
std::string doubt_about_work(const NeverResult& result, const Spec& spec,
                             const std::string& query) {
  for (const auto& [message, sqlstate] : result.errors) {
    if (sqlstate.starts_with("42")) return "a step is not valid SQL: " + message;
    if (message.ends_with("user request")) return "a step waits for a lock that is never released";
  }
  for (const auto& [step, record] : result.step_records) {
    if (!record.succeeded)
      return "step " + spec.steps[step].name + " fails in every schedule: " + record.error;
  }
  if (!result.unfinished_sessions.empty()) {
    return "session " + *result.unfinished_sessions.begin() +
           " leaves its transaction open; end it with a step that commits";
  }
  if (result.changed_tables.empty()) return "no schedule commits a change to any row";
  // There are no views, so a query names each table that it reads.
  const auto is_read = [&](const std::string& table) { return boost::icontains(query, table); };
  if (std::ranges::none_of(result.changed_tables, is_read))
    return "no schedule commits a change to a table that the query reads";
  return "";
}

// The same spec of one step a session, with each step's own transaction spelt out.
Spec with_late_commits(Spec spec) {
  std::vector<Step> steps;
  for (Step& step : spec.steps) {
    Step commit{step.name + "_commits", step.session, {"COMMIT", step.sql.line}};
    step.sql.text.insert(0, "BEGIN; ");
    steps.push_back(std::move(step));
    steps.push_back(std::move(commit));
  }
  spec.steps = std::move(steps);
  return spec;
}

// Nothing interrupts a step, so sessions of one step each only ever run one after another. That is
// a fair test only of single statements that would do no worse if they overlapped.
bool hides_races(const NeverResult& result, const Spec& spec, const std::string& query,
                 const Options& options, const std::function<bool()>& stopped) {
  if (spec.steps.size() > spec.sessions.size()) return false;
  const auto is_compound = [](const auto& entry) { return entry.second.statements > 1; };
  if (std::ranges::any_of(result.step_records, is_compound)) return true;
  try {
    const NeverResult overlapped = check_never(with_late_commits(spec), query, options, stopped);
    return overlapped.violations > 0 || !overlapped.complete;
  } catch (const SpecError&) {
    return true;  // Too many schedules to tell.
  }
}

}  // namespace

std::string doubt_about(const NeverResult& result, const Spec& spec, const std::string& query,
                        const Options& options, const std::function<bool()>& stopped) {
  if (!result.complete) return "interrupted";
  if (result.violations > 0) return "";
  if (!spec.permutations.empty())
    return "only the spec's permutation lines were run; remove them to try every order";
  if (std::string doubt = doubt_about_work(result, spec, query); !doubt.empty()) return doubt;
  if (spec.sessions.size() < 2) return "there is only one session, so nothing races";
  if (hides_races(result, spec, query, options, stopped)) {
    return "each session is one step, so no two overlap; give BEGIN, each statement and COMMIT "
           "a step of its own";
  }
  return "";
}

}  // namespace lastseat::sim::sql::isolation
