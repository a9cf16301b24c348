#include "properties/review/wording.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "properties/check/check.hpp"
#include "properties/sweep/outcome.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/story.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using traces::count_of;

bool was_judged(const Review& review, const PropertyInfo& property) {
  const auto reached = [&](const ReviewRow& row) {
    return row.grade(property.name) > Grade::not_exercised;
  };
  return std::ranges::any_of(review.rows, reached) ||
         std::ranges::none_of(review.rows, [](const ReviewRow& row) { return row.swept.runs > 0; });
}

std::string listed(const std::vector<std::string>& items, std::string_view if_none) {
  return items.empty() ? std::string(if_none) : fmt::format("{}", fmt::join(items, ", "));
}

std::string counts_listed(const Coverage::Counts& counts) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counts)
    items.push_back(fmt::format("{} ({})", name, traces::with_commas(count)));
  return listed(items, "none");
}

std::string cases_listed(const Coverage& coverage) {
  std::vector<std::string> items;
  for (const PropertyInfo& property : all_properties()) {
    if (coverage.judged.contains(property.name) || coverage.excused.contains(property.name))
      items.push_back(with_cases(coverage, property.name));
  }
  return listed(items, "none");
}

std::string sweep_text(const ReviewRow& row) {
  const sim::Scenario& scenario = row.candidate.scenario;
  return fmt::format("{} of {}, {} and {}; {} issued{}", count_of(row.swept.runs, "seed"),
                     count_of(scenario.buyers.count, "buyer"),
                     scenario.draws(sim::Drawn::seats) ? "a number of seats that each draws"
                                                       : count_of(scenario.sale.seats, "seat"),
                     count_of(scenario.cluster.instances, "instance"),
                     count_of(row.swept.coverage.tickets, "ticket"),
                     row.doubt.empty() ? "" : "; inconclusive, as " + row.doubt);
}

}  // namespace

const GradeLegend& legend_of(Grade grade) {
  return *std::ranges::find(grade_legends, grade, &GradeLegend::grade);
}

std::vector<GradeLegend> legends_in(const Review& review) {
  std::vector<GradeLegend> legends(grade_legends.begin(), grade_legends.end());
  if (std::ranges::all_of(review.rows, [](const ReviewRow& row) { return row.swept.runs > 0; }))
    legends.pop_back();
  return legends;
}

std::string proof_assumptions(const Review& review) {
  if (std::ranges::none_of(review.rows, [](const ReviewRow& row) { return row.proof.has_value(); }))
    return "";
  return fmt::format(
      "A detour is a double click, a declined card, a cancel or a return. Each proof takes these "
      "for granted. {}",
      fmt::join(check_assumptions(), " "));
}

std::vector<PropertyInfo> columns_of(const Review& review) {
  std::vector<PropertyInfo> columns = all_properties();
  std::erase_if(columns,
                [&](const PropertyInfo& property) { return !was_judged(review, property); });
  return columns;
}

std::string properties_left_out(const Review& review) {
  std::vector<std::string> names;
  for (const PropertyInfo& property : all_properties()) {
    if (!was_judged(review, property)) names.push_back(property.name);
  }
  return names.empty()
             ? ""
             : fmt::format("Not exercised by any of these designs: {}.", listed(names, ""));
}

std::string review_headline(const Review& review) {
  const auto broken = std::ranges::count_if(
      review.rows, [](const ReviewRow& row) { return !row.findings.empty(); });
  const auto unknown = std::ranges::count_if(review.rows, [](const ReviewRow& row) {
    return row.findings.empty() && (row.swept.runs == 0 || !row.doubt.empty());
  });
  return fmt::format("{} of {} broke a property{}.", broken, count_of(review.rows.size(), "design"),
                     unknown == 0 ? "" : fmt::format(", and nothing is known of {}", unknown));
}

std::string row_title(const ReviewRow& row) {
  const Candidate& candidate = row.candidate;
  return candidate.scenario.name + (candidate.variation.empty() ? "" : ", " + candidate.variation);
}

std::string bounds_text(const Proof& proof) {
  return fmt::format("{}, {}, {}, {}", count_of(proof.bounds.buyers, "buyer"),
                     count_of(proof.bounds.seats, "seat"),
                     count_of(proof.bounds.max_faults, "fault"),
                     count_of(proof.bounds.detours, "detour"));
}

std::string why_no_proof(const ReviewRow& row) {
  if (!row.doubt.empty()) return "inconclusive, as " + row.doubt;
  return row.search_doubt.empty() ? "no proof, as no search was completed"
                                  : "no proof, as in the search " + row.search_doubt;
}

std::vector<std::pair<std::string, std::string>> row_facts(const ReviewRow& row) {
  return {
      {"Settings", listed(sim::differences(row.candidate.scenario, {}), "the defaults")},
      {"Random sales", row.swept.runs == 0 ? "none" : sweep_text(row)},
      {"Judged in them", cases_listed(row.swept.coverage)},
      {"Chosen parts, with the sales that ran each", counts_listed(row.swept.coverage.parts_run)},
      {"Faults fired", counts_listed(row.swept.coverage.faults_fired)},
      {"Situations reached", counts_listed(row.swept.coverage.reached)},
      {"Exhaustive search", row.proof
                                ? fmt::format("complete within {}; {}", bounds_text(*row.proof),
                                              count_of(row.proof->executions, "execution"))
                                : why_no_proof(row)},
      {"Judged in it", row.proof ? cases_listed(row.proof->coverage) : "none"}};
}

std::string row_commands(const ReviewRow& row) {
  const std::string arguments = traces::printable(row.candidate.arguments);
  std::string commands = fmt::format("lastseat run {} --keep-going", arguments);
  if (row.swept.runs > 0) commands += fmt::format(" --seeds {}", row.swept.runs);
  if (!row.proof) return commands;
  sim::Scenario bounded = row.candidate.scenario;
  bounded.check = row.proof->bounds;
  commands += "\nlastseat check " + arguments;
  for (const std::string& bound : sim::differences(bounded, row.candidate.scenario))
    commands += " --set " + bound;
  for (const PropertyInfo& property : all_properties()) {
    if (!row.findings.empty() && row.grade(property.name) == Grade::proved)
      commands += " --property " + property.name;
  }
  return commands;
}

std::string story_of(const Finding& finding) {
  if (finding.trace) return traces::tell_story(*finding.trace);
  return fmt::format(
      "VIOLATED {}: {}\nfind again: {}\n", traces::printable(finding.failure.property),
      traces::printable(finding.failure.message), traces::printable(finding.reproduce));
}

std::string anchor_of(const Review& review, const ReviewRow& row, const Finding* finding) {
  const std::string design = fmt::format("design-{}", &row - review.rows.data() + 1);
  return finding == nullptr ? design
                            : fmt::format("{}-story-{}", design, finding - row.findings.data() + 1);
}

}  // namespace lastseat::properties
