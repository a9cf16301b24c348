#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "cli/results/formats.hpp"
#include "properties/sweep/version.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

namespace json = boost::json;

json::object json_of(const traces::Failure& failure) {
  return {{"property", failure.property}, {"message", traces::printable(failure.message)}};
}

json::object json_of(const properties::Finding& finding) {
  json::object object = json_of(finding.failure);
  if (finding.seed) object["seed"] = *finding.seed;
  if (!finding.reproduce.empty()) object["reproduce"] = finding.reproduce;
  if (!finding.path.empty()) object["trace"] = traces::printable(finding.path.string());
  if (finding.trace) {
    object["buyer_count"] = finding.trace->cast.size();
    object["fault_count"] = properties::fault_count(*finding.trace);
  }
  for (const auto& [number, line] : finding.lines) {
    object.emplace("lines", json::array()).first->value().as_array().emplace_back(number);
  }
  if (!finding.lines.empty()) {
    object["count"] = finding.others.size() + 1;
    json::array& others = object["others"].emplace_array();
    for (const auto& [message, lines] : finding.others) {
      others.push_back(json::object{{"message", traces::printable(message)},
                                    {"lines", json::array(lines.begin(), lines.end())}});
    }
  }
  json::array also;
  for (const traces::Failure& failure : finding.also) also.push_back(json_of(failure));
  object["also"] = std::move(also);
  return object;
}

json::object json_of_counts(const auto& counts) {
  json::object object;
  for (const auto& [name, count] : counts) object[traces::printable(fmt::to_string(name))] = count;
  return object;
}

void add_cases(json::object& object, const properties::Outcome& outcome) {
  const properties::Coverage& coverage = outcome.coverage;
  json::object judged;
  json::object excused;
  for (const std::string& name : outcome.judged) {
    const std::uint64_t cases = properties::count_in(coverage.judged, name);
    // The property was exercised by something that counts no cases, so omit it rather than say 0.
    if (cases == 0 && properties::count_in(coverage.exercised, name) > 0) continue;
    judged[name] = cases;
    excused[name] = properties::count_in(coverage.excused, name);
  }
  object["judged"] = std::move(judged);
  object["excused"] = std::move(excused);
  object["parts_run"] = json_of_counts(coverage.parts_run);
}

}  // namespace

json::object json_preamble(std::string_view command) {
  return {{"schema_version", result_schema_version},
          {"command", command},
          {"version", properties::version()},
          {"revision", properties::revision()}};
}

json::object json_of(const Report& report) {
  const properties::Outcome& outcome = report.outcome;
  json::object object = json_preamble(report.command);
  if (!report.scenario.empty()) object["scenario"] = traces::printable(report.scenario);
  object["verdict"] = name_of(outcome.verdict());
  if (outcome.verdict() == properties::Verdict::inconclusive) object["reason"] = outcome.doubt;

  json::object statuses;
  for (const std::string& name : outcome.judged) statuses[name] = name_of(outcome.status_of(name));
  object["properties"] = std::move(statuses);
  object["named"] = json::array(outcome.named.begin(), outcome.named.end());
  add_cases(object, outcome);
  json::array failures;
  for (const properties::Finding& finding : outcome.findings) failures.push_back(json_of(finding));
  object["failures"] = std::move(failures);
  for (const auto& field : report.details) object[field.key()] = field.value();
  return object;
}

void add_coverage(json::object& details, const properties::Coverage& coverage) {
  details["tickets"] = coverage.tickets;
  details["holds"] = coverage.holds;
  details["faults_fired"] = json_of_counts(coverage.faults_fired);
  details["reached"] = json_of_counts(coverage.reached);
  details["hold_replies"] = json_of_counts(coverage.hold_replies);
  details["exercised"] = json_of_counts(coverage.exercised);
}

std::string json_line(const json::object& object) { return json::serialize(object) + "\n"; }

}  // namespace lastseat::cli
