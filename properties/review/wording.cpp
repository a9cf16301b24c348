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

std::vector<std::string> names_of(const sim::FaultSet& faults) {
  std::vector<std::string> names;
  for (std::size_t fault = 0; fault < traces::fault_names.size(); ++fault) {
    if (faults[fault]) names.emplace_back(traces::fault_names.at(fault));
  }
  return names;
}

// How the design's test was easier than the usual one.
std::string easings_of(const ReviewRow& row) {
  const sim::Scenario& scenario = row.candidate.scenario;
  std::vector<std::string> easings;
  if (const sim::FaultSet& faults = scenario.faults.enabled; !faults.all())
    easings.push_back(faults.none() ? "no faults" : "only " + listed(names_of(faults), ""));
  if (scenario.cluster.instances == 1) easings.emplace_back("one instance");
  return listed(easings, "");
}

// What its shrunk stories still have.
std::string faults_needed(const ReviewRow& row) {
  sim::FaultSet needed;
  for (const Finding& finding : row.findings) {
    if (!finding.trace) continue;
    if (fault_count(*finding.trace) == 0) return "breaks with no fault";
    for (const traces::Event& event : finding.trace->events) {
      if (event.kind == traces::Kind::fault) needed.set(static_cast<std::size_t>(event.fault));
    }
  }
  return needed.none() ? "" : "breaks under " + listed(names_of(needed), "");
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

std::string table_notes(const Review& review) {
  std::string notes =
      "The last three columns are costs, over all of a design's random sales and their faults. "
      "They compare designs that ran the same sales.";
  if (std::ranges::any_of(review.rows,
                          [](const ReviewRow& row) { return row.candidate.baseline.has_value(); }))
    notes +=
        " A cell says \"changed\" if its result differs from that of the baseline, the row of the "
        "first value.";
  return notes + " " + properties_left_out(review);
}

std::string proof_assumptions(const Review& review) {
  if (std::ranges::all_of(review.rows, [](const ReviewRow& row) { return row.proofs.empty(); }))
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
  std::vector<std::string> safe;
  for (const ReviewRow& row : review.rows) {
    if (!row.findings.empty() || row.swept.runs == 0 || !row.doubt.empty()) continue;
    const std::string eased = easings_of(row);
    safe.push_back(row_title(row) + (eased.empty() ? "" : " (" + eased + ")"));
  }
  return traces::printable(fmt::format(
      "{} of {} broke a property{}.{}", broken, count_of(review.rows.size(), "design"),
      unknown == 0 ? "" : fmt::format(", and nothing is known of {}", unknown),
      safe.empty() ? "" : fmt::format(" Nothing broke in: {}.", fmt::join(safe, "; "))));
}

std::vector<std::string> row_notes(const Review& review, const ReviewRow& row) {
  std::vector<std::string> notes;
  if (row.candidate.baseline && &review.rows.at(*row.candidate.baseline) == &row)
    notes.emplace_back("the baseline");
  for (const std::string& note : {easings_of(row), faults_needed(row)}) {
    if (!note.empty()) notes.push_back(note);
  }
  if (row.proofs.empty()) notes.push_back(why_no_proof(row));
  for (const Proof& proof : row.proofs)
    notes.push_back((proof.what.empty() ? "bounds: " : "") + bounds_text(proof));
  return notes;
}

std::array<std::string, 3> costs_of(const ReviewRow& row) {
  const Coverage& seen = row.swept.coverage;
  const auto share = [](std::uint64_t part, std::uint64_t whole) {
    return whole == 0
               ? ""
               : fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole));
  };
  return {share(row.swept.statements, seen.holds),
          share(100 * count_in(seen.reached, "hold-retry"), seen.holds),
          share(100 * count_in(seen.reached, "late-payment-refunded"), seen.holds)};
}

const Finding& story_for(const ReviewRow& row, const Finding& finding) {
  const Finding* longest = &finding;
  const auto digest = [](const traces::Event& event) { return traces::digest_of(event); };
  for (const Finding& other : row.findings) {
    if (!other.trace || !longest->trace) continue;
    const std::vector<traces::Event>& ours = longest->trace->events;
    const std::vector<traces::Event>& theirs = other.trace->events;
    const bool begins_alike =
        std::ranges::mismatch(ours, theirs, {}, digest, digest).in1 == ours.end();
    if (begins_alike && (theirs.size() > ours.size() || &other < longest)) longest = &other;
  }
  return *longest;
}

std::string story_title(const ReviewRow& row, const Finding& story) {
  std::vector<std::string> names;
  for (const Finding& finding : row.findings) {
    if (&story_for(row, finding) == &story) names.push_back(finding.failure.property);
  }
  return fmt::format("{} breaks {}", row_title(row), fmt::join(names, ", "));
}

std::string row_title(const ReviewRow& row) {
  const Candidate& candidate = row.candidate;
  return candidate.scenario.name + (candidate.variation.empty() ? "" : ", " + candidate.variation);
}

std::string bounds_text(const Proof& proof) {
  const sim::Scenario::Check& bounds = proof.sale.check;
  return fmt::format("{}, {}{}{}, {}, {}", count_of(bounds.buyers, "buyer"),
                     count_of(bounds.seats, "seat"), proof.what.empty() ? "" : " ", proof.what,
                     count_of(bounds.max_faults, "fault"), count_of(bounds.detours, "detour"));
}

std::string why_no_proof(const ReviewRow& row) {
  if (!row.doubt.empty()) return "inconclusive, as " + row.doubt;
  return row.search_doubt.empty() ? "no proof, as no search was completed"
                                  : "no proof, as in the search " + row.search_doubt;
}

std::vector<std::pair<std::string, std::string>> row_facts(const ReviewRow& row) {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"Settings", listed(sim::differences(row.candidate.scenario, {}), "the defaults")},
      {"Random sales", row.swept.runs == 0 ? "none" : sweep_text(row)},
      {"Judged in them", cases_listed(row.swept.coverage)},
      {"Chosen parts, with the sales that ran each", counts_listed(row.swept.coverage.parts_run)},
      {"Faults fired", counts_listed(row.swept.coverage.faults_fired)},
      {"Situations reached", counts_listed(row.swept.coverage.reached)}};
  if (row.proofs.empty()) facts.emplace_back("Exhaustive search", why_no_proof(row));
  for (const Proof& proof : row.proofs) {
    facts.emplace_back("Exhaustive search",
                       fmt::format("complete within {}; {}", bounds_text(proof),
                                   count_of(proof.executions, "execution")));
    facts.emplace_back("Judged in it", cases_listed(proof.coverage));
  }
  return facts;
}

std::string row_commands(const ReviewRow& row) {
  const std::string arguments = traces::printable(row.candidate.arguments);
  std::string commands = fmt::format("{} run {} --keep-going", traces::program_name(), arguments);
  if (row.swept.runs > 0) commands += fmt::format(" --seeds {}", row.swept.runs);
  for (const Proof& proof : row.proofs) {
    (commands += '\n') += traces::printable(check_command(row.candidate, proof.sale));
    for (const PropertyInfo& property : all_properties()) {
      if (!row.findings.empty() && row.finding(property.name) == nullptr &&
          proof.coverage.exercised.contains(property.name))
        commands += " --property " + property.name;
    }
  }
  return commands;
}

std::string story_of(const ReviewRow& row, const Finding& finding) {
  std::string others;
  for (const Finding& other : row.findings) {
    if (&other != &finding && &story_for(row, other) == &finding)
      others += fmt::format("also breaks {}: {}\n", other.failure.property,
                            traces::printable(other.failure.message));
  }
  if (finding.trace) return traces::tell_story(*finding.trace) + others;
  return fmt::format(
      "VIOLATED {}: {}\nfind again: {}\n", traces::printable(finding.failure.property),
      traces::printable(finding.failure.message), traces::printable(finding.reproduce));
}

std::string anchor_of(const Review& review, const ReviewRow& row, const Finding* finding) {
  const std::string design = fmt::format("design-{}", &row - review.rows.data() + 1);
  return finding == nullptr ? design
                            : fmt::format("{}-story-{}", design,
                                          &story_for(row, *finding) - row.findings.data() + 1);
}

}  // namespace lastseat::properties
