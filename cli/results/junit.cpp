#include <algorithm>
#include <chrono>
#include <sstream>

#include <fmt/chrono.h>
#include <pugixml.hpp>

#include "cli/results/formats.hpp"
#include "properties/sweep/version.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

const auto started_at = std::chrono::system_clock::now();

// XML cannot hold most control characters even when escaped, so `printable` spells them out.
pugi::xml_node add_element(
    pugi::xml_node parent, const char* name,
    std::initializer_list<std::pair<const char*, std::string_view>> attributes) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes)
    element.append_attribute(key) = traces::printable(value).c_str();
  return element;
}

struct CaseResult {
  std::string element;  // Empty for a pass.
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

void add_suite(pugi::xml_node root, const Report& report, double seconds) {
  const std::vector<std::string>& judged = report.outcome.judged;
  pugi::xml_node suite = add_element(
      root, "testsuite", {{"name", report.scenario}, {"tests", std::to_string(judged.size())}});
  const pugi::xml_node list = suite.append_child("properties");
  add_element(list, "property", {{"name", "version"}, {"value", properties::version()}});
  add_element(list, "property", {{"name", "revision"}, {"value", properties::revision()}});
  add_element(list, "property", {{"name", "covered"}, {"value", report.covered}});
  std::vector<std::string> elements;
  for (const std::string& property : judged) {
    const auto [element, message, body] = result_of(report.outcome, property);
    const std::string time = fmt::format("{:.3f}", seconds / static_cast<double>(judged.size()));
    const pugi::xml_node test = add_element(
        suite, "testcase", {{"classname", report.scenario}, {"name", property}, {"time", time}});
    if (element.empty()) continue;
    elements.push_back(element);
    pugi::xml_node result = add_element(test, element.c_str(), {{"message", message}});
    if (element != "skipped")
      result.append_attribute("type") = element == "error" ? "inconclusive" : "violated";
    if (!body.empty()) result.text() = traces::printable_lines(body).c_str();
  }
  suite.append_attribute("failures") = std::ranges::count(elements, "failure");
  suite.append_attribute("errors") = std::ranges::count(elements, "error");
  suite.append_attribute("skipped") = std::ranges::count(elements, "skipped");
  suite.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
  suite.append_attribute("timestamp") =
      fmt::format("{:%Y-%m-%dT%H:%M:%S}",
                  fmt::gmtime(std::chrono::system_clock::to_time_t(started_at)))
          .c_str();
}

}  // namespace

// All properties are judged in the same runs, so each gets an equal share of the process's time.
std::string junit_of(std::span<const Report> reports) {
  const std::chrono::duration<double> elapsed = std::chrono::system_clock::now() - started_at;
  const double seconds = std::max(elapsed.count(), 0.0);
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  const pugi::xml_node root =
      add_element(document.root(), "testsuites",
                  {{"name", "lastseat"}, {"time", fmt::format("{:.3f}", seconds)}});
  for (const Report& report : reports)
    add_suite(root, report, seconds / static_cast<double>(reports.size()));
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace lastseat::cli
