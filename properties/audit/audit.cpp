#include "properties/audit/audit.hpp"

#include <algorithm>
#include <initializer_list>

#include <fmt/format.h>

#include "model/facts/kinds.hpp"
#include "properties/registry.hpp"
#include "traces/history/line_kinds.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::properties {
namespace {

using traces::Kind;

constexpr std::string_view lack_of_drained = R"(a "drained" line)";

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

// An export holds only some of what happened, and what it leaves out must not count against the
// service: with no `charged` line at all, a ticket is not evidence of a ticket given away.
std::string_view lack_of(const PropertyInfo& property, const traces::History& history,
                         model::Kinds present) {
  const std::string_view name = property.name;
  const auto has_a_line = [](Kind kind) {
    return std::ranges::count(traces::line_kinds, kind, &traces::LineKind::kind) > 0;
  };
  if (!can_judge(name, history.terms, has_a_line)) return "a view inside the service";
  if (!history.has_requests) {
    if (present.contains(Kind::authorized)) present = present | model::Kinds{Kind::charged};
    if (among(name, {"clean-conflict", "refines-model", "fresh-map", "fair-queue",
                     "no-stranded-seat", "drains"})) {
      return R"("asked" and "answered" lines)";
    }
    if (among(name, {"paid-before-ticket", "money-settled"}) && !present.contains(Kind::charged))
      return R"("charged" lines)";
  }
  if (name == "paid-in-time" && !present.contains(Kind::ticket_issued) && !history.has_requests)
    return R"("ticket-issued" lines)";
  const auto is_born_expired = [](const traces::Event& event) {
    return event.status == 201 && event.deadline < event.time - model::clock_slack;
  };
  if (name == "hold-lasts" && history.terms.hold_for == traces::Time{} &&
      std::ranges::none_of(history.events, is_born_expired))
    return R"("hold_for_ms" on a "sale" line)";
  const bool ends =
      present.contains(Kind::drained) || (name == "drains" && present.contains(Kind::stuck));
  if ((property.eventual || name == "all-or-nothing") && !ends) return lack_of_drained;
  if (among(name, {"no-stranded-seat", "drains"}) && !present.contains(Kind::last_call) &&
      !present.contains(Kind::stuck)) {
    return R"(a "last-call" line)";
  }
  if (among(name, {"no-stranded-seat", "fresh-map"}) && !history.lists_seats)
    return R"(a "sale" line with the stock)";
  const auto has_buyer = [](const traces::Event& event) { return event.buyer != 0; };
  if (name == "buyer-limit" && history.terms.limit > 0 &&
      std::ranges::none_of(history.events, has_buyer)) {
    return R"(a "buyer" on its lines)";
  }
  return "";
}

// One finding has all of a property's violations, and quotes the lines of the first.
void add_failure(std::vector<Finding>& findings, const traces::History& history,
                 const traces::Failure& failure) {
  std::vector<std::size_t> lines;
  lines.reserve(failure.evidence.size());
  for (const std::size_t index : failure.evidence) lines.push_back(history.lines.at(index));
  for (Finding& finding : findings) {
    if (finding.failure.property == failure.property)
      return void(finding.others.emplace_back(failure.message, std::move(lines)));
  }
  Finding& finding = findings.emplace_back(Finding{failure});
  for (const std::size_t line : lines)
    finding.lines.emplace_back(line, traces::shortened(traces::printable(history.line(line)), 200));
}

// A truncated history may end before a ticket or a refund came. That is no violation, but it is
// inconclusive unless all money was already settled at its last line.
std::string doubt_about_money(const traces::History& history, const Audit& audit) {
  const std::string property = "money-settled";
  const auto unjudged = std::ranges::find(audit.unjudged, property, &Audit::Unjudged::property);
  if (unjudged == audit.unjudged.end() || unjudged->lack != lack_of_drained) return "";
  Judge judge(history.terms, {&property, 1}, Judge::Stop::at_the_end);
  judge.use_names({history.seats, history.buyers, history.bookings, history.tickets});
  for (const traces::Event& event : history.events) judge.observe(event);
  judge.observe({.kind = Kind::drained, .time = history.events.back().time});
  if (judge.failures().empty()) return "";
  return fmt::format(R"(money is still open, and no "drained" line says that the sale is over: {})",
                     traces::printable(judge.failures().front().message));
}

}  // namespace

Audit audit(const traces::History& history, std::span<const std::string> properties) {
  model::Kinds present;
  for (const traces::Event& event : history.events) present = present | model::Kinds{event.kind};
  Audit result;
  Outcome& outcome = result.outcome;
  for (const std::string& name : properties_judged(properties)) {
    const std::string_view lack =
        lack_of(*std::ranges::find(all_properties(), name, &PropertyInfo::name), history, present);
    if (lack.empty()) {
      outcome.judged.push_back(name);
    } else {
      result.unjudged.push_back({name, std::string(lack)});
    }
  }

  if (!outcome.judged.empty()) {
    Judge judge(history.terms, outcome.judged, Judge::Stop::never);
    judge.use_names({history.seats, history.buyers, history.bookings, history.tickets});
    for (const traces::Event& event : history.events) judge.observe(event);
    judge.add_coverage_to(outcome.coverage);
    for (const traces::Failure& failure : judge.failures())
      add_failure(outcome.findings, history, failure);
  }

  if (!properties.empty() && !result.unjudged.empty()) {
    outcome.judged = properties_judged(properties);
    outcome.doubt = fmt::format("judging {} needs {}", result.unjudged.front().property,
                                result.unjudged.front().lack);
  } else {
    const bool only_holds =
        history.has_requests ? !history.terms.buyers_pay
                             : !present.contains(Kind::ticket_issued) && outcome.coverage.holds > 0;
    outcome.doubt = outcome.findings.empty() ? doubt_about_money(history, result) : "";
    if (outcome.doubt.empty())
      outcome.doubt = doubt_about(outcome.coverage, outcome.judged, !only_holds);
  }
  return result;
}

}  // namespace lastseat::properties
