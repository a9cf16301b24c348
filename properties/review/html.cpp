#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "properties/review/wording.hpp"
#include "properties/sweep/outcome.hpp"
#include "properties/sweep/version.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/markup.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using traces::html_text;

std::string css_class(Grade grade) {
  std::string name(legend_of(grade).word);
  std::ranges::replace(name, ' ', '-');
  return name;
}

std::string html_cell(const Review& review, const ReviewRow& row, const PropertyInfo& property) {
  const Grade grade = row.grade(property.name);
  std::string content(legend_of(grade).word);
  std::string hint(legend_of(grade).meaning);
  if (const Finding* finding = row.finding(property.name)) {
    content = fmt::format(R"(<a href="#{}">{}</a>)", anchor_of(review, row, finding), content);
    hint = finding->failure.message;
  } else if (grade == Grade::proved) {
    const Proof& proof = *row.proof_of(property.name);
    hint = fmt::format("Proved within {}: {}", bounds_text(proof),
                       with_cases(proof.coverage, property.name));
  } else if (grade == Grade::unbroken) {
    const std::uint64_t seeds = row.seeds_judging(property.name);
    content += fmt::format("<small>in {}</small>", traces::with_commas(seeds));
    hint = fmt::format("Not broken in the {} that exercised it, of {}: {}",
                       traces::count_of(seeds, "seed"), traces::with_commas(row.swept.runs),
                       with_cases(row.swept.coverage, property.name));
  }
  const bool differs = review.differs(row, property.name);
  return fmt::format(R"(<td class="{}{}" title="{}">{}{}</td>)", css_class(grade),
                     differs ? " differs" : "", html_text(hint), content,
                     differs ? "<small>changed</small>" : "");
}

std::string html_matrix(const Review& review) {
  const std::vector<PropertyInfo> columns = columns_of(review);
  std::string html =
      "<div class=\"scroller\" tabindex=\"0\"><table class=\"matrix\">\n<thead><tr><td></td>";
  for (const PropertyInfo& property : columns) {
    html += fmt::format(R"(<th scope="col" title="{}">{}</th>)", html_text(property.meaning),
                        html_text(property.name));
  }
  html += fmt::format("<th scope=\"col\">{}</th></tr></thead>\n",
                      fmt::join(cost_names, "</th><th scope=\"col\">"));
  for (const ReviewRow& row : review.rows) {
    html += fmt::format(R"(<tr><th scope="row"><a href="#{}">{}</a>)", anchor_of(review, row),
                        html_text(row_title(row)));
    for (const std::string& note : row_notes(review, row))
      html += fmt::format("<small>{}</small>", html_text(note));
    html += "</th>";
    for (const PropertyInfo& property : columns) html += html_cell(review, row, property);
    html += fmt::format("<td>{}</td></tr>\n", fmt::join(costs_of(row), "</td><td>"));
  }
  return html +
         fmt::format("</table></div>\n<p class=\"faint\">{}</p>\n", html_text(table_notes(review)));
}

std::string html_glossary(const Review& review) {
  std::string html = "<h2>How to read a cell</h2>\n<dl class=\"legend\">\n";
  for (const GradeLegend& legend : legends_in(review)) {
    html += fmt::format("<dt class=\"{}\">{}</dt><dd>{}</dd>\n", css_class(legend.grade),
                        legend.word, html_text(legend.meaning));
  }
  html += fmt::format("</dl>\n<p class=\"faint\">{}</p>\n", html_text(proof_assumptions(review)));
  html += "<h2>What the properties mean</h2>\n<dl>\n";
  for (const PropertyInfo& property : all_properties()) {
    html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", html_text(property.name),
                        html_text(property.meaning));
  }
  return html + "</dl>\n";
}

std::string html_design(const Review& review, const ReviewRow& row) {
  const sim::Scenario& scenario = row.candidate.scenario;
  std::string html =
      fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n<p>{}</p>\n<dl>\n", anchor_of(review, row),
                  html_text(row_title(row)), html_text(scenario.summary));
  for (const auto& [label, text] : row_facts(row))
    html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", label, html_text(text));
  html += fmt::format(
      "</dl>\n<pre>{}</pre>\n<details><summary>Every setting</summary><pre>{}</pre></details>\n",
      html_text(row_commands(row)), html_text(sim::to_toml(scenario)));
  for (const Finding& finding : row.findings) {
    if (&story_for(row, finding) != &finding) continue;
    html += fmt::format("<h3 id=\"{}\" class=\"bad\">{}</h3>\n<pre>{}</pre>\n",
                        anchor_of(review, row, &finding), html_text(story_title(row, finding)),
                        html_text(story_of(row, finding)));
  }
  return html + "</section>\n";
}

}  // namespace

std::string to_html(const Review& review) {
  std::string body = fmt::format("<h1>Design review</h1>\n<p><b>{}</b> {}</p>\n",
                                 html_text(review_headline(review)), html_text(review_caveat));
  body += html_matrix(review) + html_glossary(review);
  for (const ReviewRow& row : review.rows) body += html_design(review, row);
  body += fmt::format(
      "<footer><p class=\"faint\">Made by lastseat {} ({}) with</p><pre>{}</pre></footer>\n",
      version(), html_text(revision()), html_text(review.command));
  return traces::html_page({.title = "Design review", .style = "review.css", .body = body});
}

}  // namespace lastseat::properties
