#include <string>

#include <fmt/format.h>

#include "properties/review/wording.hpp"
#include "properties/sweep/version.hpp"
#include "traces/support/markup.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using traces::markdown_block;
using traces::markdown_text;

std::string markdown_cell(const Review& review, const ReviewRow& row, std::string_view property) {
  std::string cell(legend_of(row.grade(property)).word);
  if (const Finding* finding = row.finding(property))
    cell = fmt::format("**[{}](#{})**", cell, anchor_of(review, row, finding));
  if (row.grade(property) == Grade::unbroken)
    cell += " in " + traces::count_of(row.seeds_judging(property), "seed");
  return review.differs(row, property) ? cell + " **(changed)**" : cell;
}

std::string markdown_matrix(const Review& review) {
  const std::vector<PropertyInfo> columns = columns_of(review);
  std::string table = "| Design | Notes |";
  std::string rule = "|---|---|";
  for (const PropertyInfo& property : columns) {
    table += " " + markdown_text(property.name) + " |";
    rule += "---|";
  }
  table += fmt::format(" {} |\n{}--:|--:|--:|\n", fmt::join(cost_names, " | "), rule);
  for (const ReviewRow& row : review.rows) {
    table +=
        fmt::format("| [{}](#{}) | {} |", markdown_text(row_title(row)), anchor_of(review, row),
                    markdown_text(fmt::to_string(fmt::join(row_notes(review, row), "; "))));
    for (const PropertyInfo& property : columns)
      table += " " + markdown_cell(review, row, property.name) + " |";
    table += fmt::format(" {} |\n", fmt::join(costs_of(row), " | "));
  }
  return table + "\n" + markdown_text(table_notes(review)) + "\n";
}

std::string markdown_glossary(const Review& review) {
  std::string text = "\n## How to read a cell\n\n";
  for (const GradeLegend& legend : legends_in(review))
    text += fmt::format("- **{}**: {}\n", legend.word, legend.meaning);
  if (const std::string assumed = proof_assumptions(review); !assumed.empty())
    text += "\n" + assumed + "\n";
  text += "\n## What the properties mean\n\n";
  for (const PropertyInfo& property : all_properties()) {
    text += fmt::format("- **{}**: {}\n", markdown_text(property.name),
                        markdown_text(property.meaning));
  }
  return text;
}

std::string markdown_design(const Review& review, const ReviewRow& row) {
  const std::string title = markdown_text(row_title(row));
  std::string text = fmt::format("\n## <a id=\"{}\"></a>{}\n\n", anchor_of(review, row), title);
  if (!row.candidate.scenario.summary.empty())
    text += markdown_text(row.candidate.scenario.summary) + "\n\n";
  for (const auto& [label, fact] : row_facts(row))
    text += fmt::format("- {}: {}\n", label, markdown_text(fact));
  text += "\n" + markdown_block(row_commands(row), "sh");
  for (const Finding& finding : row.findings) {
    if (&story_for(row, finding) != &finding) continue;
    text += fmt::format("\n### <a id=\"{}\"></a>{}\n\n{}", anchor_of(review, row, &finding),
                        markdown_text(story_title(row, finding)),
                        markdown_block(story_of(row, finding), "text"));
  }
  return text;
}

}  // namespace

std::string to_markdown(const Review& review) {
  std::string text = fmt::format("# Design review\n\n**{}** {}\n\n",
                                 markdown_text(review_headline(review)), review_caveat);
  text += markdown_matrix(review) + markdown_glossary(review);
  for (const ReviewRow& row : review.rows) text += markdown_design(review, row);
  return text + fmt::format("\nMade by lastseat {} ({}) with\n\n{}", version(),
                            markdown_text(revision()), markdown_block(review.command, "sh"));
}

}  // namespace lastseat::properties
