#include <algorithm>

#include <fmt/format.h>

#include "cli/results/formats.hpp"
#include "properties/sweep/version.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

// XML has no way to write most control characters, so those are spelt out first.
std::string xml_line(std::string_view text) {
  std::string escaped;
  for (const char c : traces::printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string xml_lines(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    escaped += xml_line(text.substr(0, end)) + "\n";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return escaped;
}

struct CaseResult {
  std::string_view element;  // Empty for a pass.
  std::string message;
  std::string body;
};

CaseResult result_of(const properties::Outcome& outcome, const std::string& property) {
  if (const traces::Failure* failure = outcome.failure_of(property)) {
    const auto own = std::ranges::find(
        outcome.findings, property, [](const auto& finding) { return finding.failure.property; });
    return {"failure", failure->message,
            text_of(own != outcome.findings.end() ? *own : outcome.findings.front(), false)};
  }
  // Even a property that had nothing to judge is an error here, or CI would see only skips.
  if (outcome.verdict() == properties::Verdict::inconclusive) return {"error", outcome.doubt};
  switch (outcome.status_of(property)) {
    case properties::Status::not_exercised: return {"skipped", "not exercised"};
    case properties::Status::inconclusive: return {"skipped", outcome.doubt};
    default: return {};
  }
}

std::string suite_of(const Report& report) {
  const std::string scenario = xml_line(report.scenario);
  std::string cases;
  std::vector<std::string_view> elements;
  for (const std::string& property : report.outcome.judged) {
    const CaseResult result = result_of(report.outcome, property);
    elements.push_back(result.element);
    cases += fmt::format(R"(    <testcase classname="{}" name="{}")", scenario, xml_line(property));
    cases += result.element.empty()
                 ? "/>\n"
                 : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                               result.element, xml_line(result.message), xml_lines(result.body));
  }
  return fmt::format(
      R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">
    <properties>
      <property name="version" value="{}"/>
      <property name="revision" value="{}"/>
      <property name="covered" value="{}"/>
    </properties>
{}  </testsuite>
)",
      scenario, elements.size(), std::ranges::count(elements, "failure"),
      std::ranges::count(elements, "error"), std::ranges::count(elements, "skipped"),
      properties::version(), properties::revision(), xml_line(report.covered), cases);
}

}  // namespace

std::string junit_of(std::span<const Report> reports) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lastseat\">\n";
  for (const Report& report : reports) xml += suite_of(report);
  return xml + "</testsuites>\n";
}

}  // namespace lastseat::cli
