#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "traces/trace.hpp"

// The members of each JSON object in a trace file. The reader and the writer both walk these lists,
// so they cannot disagree. A `required` member is always written; any other only when not zero.
namespace lastseat::traces::layout {

inline constexpr std::string_view format_name = "lastseat-trace";

// JavaScript and jq round larger numbers, so these are stored as text.
inline constexpr std::int64_t largest_exact_number = (std::int64_t{1} << 53) - 1;

// `Record` is one of the types below, const for the writer.
template <class Record, class Type>
concept Is = std::same_as<std::remove_const_t<Record>, Type>;

void members(auto& json, Is<RowChange::Cell> auto& cell) {
  json.required("column", cell.column);
  json.optional("before", cell.before);
  json.optional("after", cell.after);
}

void members(auto& json, Is<RowChange> auto& change) {
  json.required("write", change.write);
  json.required("table", change.table);
  json.optional("row", change.row);
  json.optional("cells", change.cells);
  json.optional("unchanged", change.unchanged);
}

void members(auto& json, Is<Detail> auto& detail) {
  json.optional("note", detail.note);
  json.optional("parameters", detail.parameters);
  json.optional("changes", detail.changes);
  json.optional("base_tables", detail.base_tables);
}

void members(auto& json, Is<Event> auto& event) {
  json.optional("time_us", event.time);
  json.required("kind", event.kind);
  json.required("role", event.actor.role);
  json.optional("number", event.actor.number);
  if (event.kind == Kind::fault) {
    json.required("fault", event.fault);
  } else {
    json.optional("fault", event.fault);
  }
  json.optional("second_event", event.second_event);
  json.optional("origin", event.origin);
  json.optional("route", event.route);
  json.optional("status", event.status);
  json.optional("standing", event.standing);
  json.optional("buyer", event.buyer);
  json.optional("seats", event.seats);
  json.optional("quantity", event.quantity);
  json.optional("booking", event.booking);
  json.optional("ticket", event.ticket);
  json.optional("amount", event.amount);
  json.optional("place", event.place);
  json.optional("deadline_us", event.deadline);
  json.optional("text", event.text);
  json.optional("outcome", event.outcome);
  json.optional("locking", event.locking);
  json.source_file("file", event.file);
  json.optional("line", event.line);
  json.optional("detail", event.detail);
  json.name("task", event.task);
  json.name("call", event.call);
  json.name("key", event.key);
  json.name("payment", event.payment);
  json.name("refund", event.refund);
  json.name("content", event.content);
}

void members(auto& json, Is<Choice> auto& choice) {
  json.name("name", choice.name);
  json.required("value", choice.value);
  json.required("nature", choice.nature);
  json.optional("topic", choice.topic);
}

void members(auto& json, Is<Failure> auto& failure) {
  json.required("property", failure.property);
  json.required("message", failure.message);
  json.optional("evidence", failure.evidence);
  json.optional("near_misses", failure.near_misses);
}

void members(auto& json, Is<Terms> auto& terms) {
  json.optional("counted", terms.counted);
  json.optional("seats", terms.seats);
  json.optional("price", terms.price);
  json.optional("hold_for_us", terms.hold_for);
  json.optional("limit", terms.limit);
  json.optional("release_on_decline", terms.release_on_decline);
  json.optional("map_lag_us", terms.map_lag);
  json.optional("room_size", terms.room_size);
  json.optional("room_lease_us", terms.room_lease);
  json.required("buyers_pay", terms.buyers_pay);
  json.optional("second_event", terms.second_event);
  json.optional("currency", terms.currency);
  json.optional("no_holds", terms.no_holds);
  json.optional("no_deadlines", terms.no_deadlines);
  json.optional("implied_tickets", terms.implied_tickets);
  json.optional("may_lag", terms.may_lag);
}

void members(auto& json, Is<Trace> auto& trace) {
  json.optional("version", trace.version);
  json.optional("revision", trace.revision);
  json.required("scenario_name", trace.scenario_name);
  json.optional("summary", trace.summary);
  json.optional("seed", trace.seed);
  json.optional("reproduce", trace.reproduce);
  json.optional("failure", trace.failure);
  json.optional("buyers_before_shrinking", trace.buyers_before_shrinking);
  json.optional("faults_before_shrinking", trace.faults_before_shrinking);
  json.required("scenario", trace.scenario);
  json.required("terms", trace.terms);
  json.required("mode", trace.mode);
  json.required("cast", trace.cast);
  json.name("digest", trace.digest);
  json.required("choices", trace.choices);
  json.required("events", trace.events);
}

}  // namespace lastseat::traces::layout
