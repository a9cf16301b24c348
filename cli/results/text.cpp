#include "traces/support/text.hpp"

#include <ranges>
#include <vector>

#include <fmt/format.h>

#include "cli/frame/terminal.hpp"
#include "cli/results/formats.hpp"
#include "traces/story.hpp"

namespace lastseat::cli {
namespace {

using properties::Status;
using properties::Verdict;

constexpr std::size_t label_width = 15;
constexpr std::size_t line_width = 100;

std::string verdict_word(Verdict verdict, bool colour) {
  const auto [word, code] = verdict == Verdict::holds      ? std::pair("HOLDS", 32)
                            : verdict == Verdict::violated ? std::pair("VIOLATED", 31)
                                                           : std::pair("INCONCLUSIVE", 33);
  return colour ? fmt::format("\033[1;{}m{}\033[0m", code, word) : word;
}

std::string properties_note(const properties::Outcome& outcome, Status status,
                            std::string_view label) {
  std::vector<std::string> names;
  for (const std::string& name : outcome.judged) {
    if (outcome.status_of(name) != status) continue;
    names.push_back(status == Status::violated ? name : with_cases(outcome.coverage, name));
  }
  return note(label, names);
}

std::string parts_notes(const properties::Coverage& coverage) {
  std::vector<std::string> ran;
  for (const auto& [part, runs] : coverage.parts_run) {
    if (runs > 0) ran.push_back(fmt::format("{} ({})", part, traces::count_of(runs, "run")));
  }
  return note("parts run", ran) + note("never ran", parts_never_run(coverage));
}

std::string counts_note(std::string_view label, const auto& counts) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [name, count] : counts) {
    items.push_back(fmt::format("{} ({})", name, traces::with_commas(count)));
  }
  return note(label, items);
}

// The stories come last, so that the output ends with what to type next.
std::string text_of_violation(const Report& report, bool colour) {
  const properties::Outcome& outcome = report.outcome;
  std::string text = fmt::format("{}: {}, on {}\n", traces::printable(report.scenario),
                                 report.covered, version_line());
  if (outcome.findings.size() > 1 || !outcome.findings.front().also.empty()) {
    text += properties_note(outcome, Status::violated, "broken");
  }
  text += properties_note(outcome, Status::holds, "held") + report.notes;
  for (const properties::Finding& finding : outcome.findings)
    text += "\n" + text_of(finding, colour);
  return text;
}

}  // namespace

std::string note(std::string_view label, std::span<const std::string> items) {
  if (items.empty()) return "";
  std::string text;
  std::string line = fmt::format("{:{}}", label, label_width - 1);
  for (const std::string& item : items) {
    if (&item != &items.front()) line += ",";
    if (&item != &items.front() && line.size() + item.size() + 2 > line_width) {
      text += line + "\n";
      line.assign(label_width - 1, ' ');
    }
    line += " " + traces::printable(item);
  }
  return text + line + "\n";
}

std::string coverage_notes(const properties::Coverage& coverage) {
  std::vector<std::pair<std::string, std::uint64_t>> replies;
  replies.reserve(coverage.hold_replies.size());
  for (const auto& [status, count] : coverage.hold_replies)
    replies.emplace_back(status == 0 ? "no answer" : std::to_string(status), count);
  const std::string faults = counts_note("faults fired", coverage.faults_fired);
  return (faults.empty() ? note("faults fired", {{"none"}}) : faults) +
         counts_note("reached", coverage.reached) + counts_note("hold replies", replies);
}

std::string text_of(const properties::Finding& finding, bool colour) {
  if (finding.trace) {
    return traces::tell_story(*finding.trace, {.colour = colour, .path = finding.path.string()});
  }
  std::string text = fmt::format("{} {}: {}\n", verdict_word(Verdict::violated, colour),
                                 traces::printable(finding.failure.property),
                                 traces::printable(finding.failure.message));
  for (const auto& [number, line] : finding.lines)
    text += fmt::format("line {}: {}\n", number, line);
  constexpr std::size_t most_listed = 20;
  if (const std::size_t count = finding.others.size(); count > 0) {
    text += fmt::format("{} more, {} in all{}:\n", traces::with_commas(count),
                        traces::with_commas(count + 1),
                        count > most_listed ? " (--json lists each)" : "");
  }
  for (const auto& [message, lines] : finding.others | std::views::take(most_listed))
    text += fmt::format("  {} (lines {})\n", traces::printable(message), fmt::join(lines, ", "));
  if (!finding.path.empty()) {
    text += fmt::format("replay:     {} replay {}\n", traces::program_name(),
                        traces::shell_word(finding.path.string()));
  }
  if (!finding.reproduce.empty()) {
    text += fmt::format("find again: {}\n", traces::printable(finding.reproduce));
  }
  return text;
}

std::string text_of(const Report& report, bool colour) {
  const properties::Outcome& outcome = report.outcome;
  const Verdict verdict = outcome.verdict();
  if (verdict == Verdict::violated) return text_of_violation(report, colour);

  std::string text = fmt::format("{} {}: {}\n\n", verdict_word(verdict, colour),
                                 traces::printable(report.scenario),
                                 verdict == Verdict::holds ? report.covered : outcome.doubt);
  if (verdict != Verdict::holds) text += note("covered", {{report.covered}});
  return text + properties_note(outcome, Status::holds, "held") +
         properties_note(outcome, Status::inconclusive, "not broken") +
         properties_note(outcome, Status::not_exercised, "not exercised") +
         parts_notes(outcome.coverage) + report.notes + note("build", {{version_line()}});
}

}  // namespace lastseat::cli
