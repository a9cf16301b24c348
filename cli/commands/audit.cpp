#include "properties/audit/audit.hpp"

#include <map>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/options.hpp"
#include "cli/results/formats.hpp"
#include "cli/results/report.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

void describe_unjudged(Report& report, const properties::Audit& audit) {
  std::map<std::string, std::vector<std::string>> by_lack;
  boost::json::object lacks;
  for (const auto& [property, lack] : audit.unjudged) {
    by_lack[lack].push_back(property);
    lacks[property] = lack;
  }
  for (auto& [lack, names] : by_lack) {
    names.front() = fmt::format("without {}: {}", lack, names.front());
    report.notes += note("not judged", names);
  }
  report.details["not_judged"] = std::move(lacks);
}

ExitCode audit_history(const Arguments& arguments) {
  const std::string path = *arguments.text("HISTORY");
  const std::vector<std::string> named = properties_from(arguments);
  Report report{.command = "audit",
                .scenario = path,
                .outcome = {.judged = properties::properties_judged(named)}};
  announce(report, arguments);

  const traces::History history = traces::read_history(path);
  const properties::Audit audit = properties::audit(history, named);
  const properties::Coverage& coverage = audit.outcome.coverage;
  report.outcome = audit.outcome;
  report.covered = fmt::format(
      "{}, with {} and {}", traces::count_of(history.events.size(), "event"),
      traces::count_of(coverage.holds, "hold"), traces::count_of(coverage.tickets, "ticket"));
  report.details["events"] = history.events.size();
  add_coverage(report.details, coverage);
  describe_unjudged(report, audit);
  return deliver(report, arguments);
}

}  // namespace

Command audit_command() {
  return {"audit",
          "Judge a JSON Lines history from any service",
          {{"HISTORY", "", "The file, or /dev/stdin", Option::Count::required},
           property_option,
           json_option,
           junit_option},
          R"(  lastseat audit sale.jsonl
  psql -At -f export.sql | lastseat audit /dev/stdin --property no-double-sale)",
          audit_history};
}

}  // namespace lastseat::cli
