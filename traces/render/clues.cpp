#include "traces/render/clues.hpp"

#include <ranges>
#include <string>
#include <utility>

#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

constexpr std::ptrdiff_t few_faults = 4;
constexpr std::size_t most_reasons = 3;

Weight weight_of_outcome(const Event& event, const Subjects& subjects) {
  if (subjects.repeats(event)) return Weight::none;
  switch (event.kind) {
    case Kind::ticket_issued:
    case Kind::ticket_voided:
    case Kind::refunded:
    case Kind::refund_failed:
    case Kind::alerted: return Weight::telling;
    case Kind::charged: return Weight::colour;
    default:
      return is_grant(event) || event.standing == Standing::admitted ? Weight::telling
                                                                     : Weight::none;
  }
}

Weight weight_of_statement(const Event& event, bool accused) {
  if (!event.outcome.empty()) return accused ? Weight::crux : Weight::telling;
  if (!is_write(event)) return Weight::none;
  const std::span<const RowChange> changes = changes_of(event);
  const bool idle = changes.empty() || changes.front().cells.empty();
  if (idle) return accused && event.text.starts_with("UPDATE") ? Weight::crux : Weight::none;
  if (changes.front().write == RowChange::Write::deleted) return Weight::telling;
  if (!is_telling(changes.front())) return Weight::none;
  return accused && changes.front().write == RowChange::Write::updated ? Weight::colour
                                                                       : Weight::background;
}

bool is_poll(const Event& event, const Clues& clues) {
  const Event* request = clues.subjects.request_of(event);
  return request != nullptr && request->route == Route::queue;
}

// A poll of the waiting room updates many rows. Only its inserts and deletes are worth showing.
Weight weight_in_poll(const Event& event, bool accused) {
  const std::span<const RowChange> changes = changes_of(event);
  if (changes.empty() || changes.front().write == RowChange::Write::updated) return Weight::none;
  if (accused) return Weight::crux;
  return changes.front().write == RowChange::Write::deleted ? Weight::telling : Weight::none;
}

Weight weight_near_failure(const Event& event, const Clues& clues) {
  const bool accused = clues.focus.accuses(event);
  switch (event.kind) {
    case Kind::asked: {
      const bool changes_course = event.route == Route::release ||
                                  event.route == Route::come_back ||
                                  event.actor.role == Role::organiser;
      return changes_course ? Weight::cause : Weight::none;
    }
    case Kind::answered:
      return event.status == 0 || event.status >= 500 ? Weight::colour : Weight::none;
    case Kind::statement:
      return is_poll(event, clues) ? weight_in_poll(event, accused)
                                   : weight_of_statement(event, accused);
    case Kind::declined:
    case Kind::key_claimed:
    case Kind::published:
    case Kind::delivered:
    case Kind::service_error: return Weight::cause;
    case Kind::redis_command:
    case Kind::key_written:
    case Kind::key_deleted:
      if (event.detail && event.detail->note.ends_with(lapsed_key_remark)) return Weight::crux;
      return event.text == "INCRBY"                       ? Weight::telling
             : accused && event.kind != Kind::key_deleted ? Weight::colour
                                                          : Weight::none;
    case Kind::webhook_sent:
      return clues.subjects.repeats(event) ? Weight::cause
             : accused                     ? Weight::colour
                                           : Weight::background;
    case Kind::lock_wait: return Weight::background;
    case Kind::left: return clues.trace.terms.room_size > 0 ? Weight::colour : Weight::none;
    default: return Weight::none;
  }
}

// A task's last reads explain why it ignored a webhook or refused a request.
void weigh_reasons(Clues& clues, std::span<const std::size_t> calls, const Event& request) {
  const bool is_news = request.kind != Kind::asked;
  if (!is_news && (!clues.focus.accuses(request) || clues.subjects.of(request).booking != 0))
    return;
  bool committed = false;
  for (const std::size_t index : calls) {
    const Event& call = clues.events[index];
    if (!call.outcome.empty()) return;
    committed = committed || is_commit(call) || (!changes_of(call).empty() && !call.locking);
  }
  if (committed) return;
  if (is_news) clues.raise(clues.index_of(request), Weight::telling);
  std::size_t wanted = is_news ? 1 : most_reasons;
  for (const std::size_t index : std::views::reverse(calls)) {
    const Event& call = clues.events[index];
    if (call.kind == Kind::statement ? gist_of(call.text).table.empty()
                                     : call.kind != Kind::redis_command)
      continue;
    clues.raise(index, Weight::cause);
    if (--wanted == 0) return;
  }
}

// What background jobs changed while a task was delayed.
void weigh_meanwhile(Clues& clues, const Event& fault) {
  for (const Event& event : clues.events.subspan(clues.index_of(fault))) {
    if (event.time > fault.deadline ||
        (event.task == fault.task && event.call != 0 && event.time > fault.time))
      return;
    if (clues.subjects.request_of(event) == nullptr && clues.focus.covers(event) &&
        !changes_of(event).empty()) {
      clues.raise(clues.index_of(event), Weight::crux);
    }
  }
}

}  // namespace

Clues::Clues(const Trace& whole, const Subjects& known)
    : trace(whole),
      events(whole.events),
      subjects(known),
      focus(whole, known),
      weights(events.size()) {
  for (const Event& event : events) {
    if (event.task != 0 && event.call != 0) calls[event.task].push_back(index_of(event));
  }
}

std::span<const std::size_t> Clues::calls_beside(std::size_t index) const {
  const auto found = calls.find(events[index].task);
  return found == calls.end() ? std::span<const std::size_t>() : found->second;
}

bool is_grant(const Event& event) {
  return event.kind == Kind::answered && event.route == Route::hold && event.status == 201;
}

bool is_write(const Event& event) {
  if (event.kind != Kind::statement) return false;
  const std::string verb = gist_of(event.text).verb;
  return verb == "UPDATE" || verb == "INSERT" || verb == "DELETE" || !changes_of(event).empty();
}

bool is_commit(const Event& event) {
  return event.kind == Kind::statement && event.outcome.empty() &&
         gist_of(event.text).verb == "COMMIT";
}

void weigh_each_event(Clues& clues) {
  for (const Event& event : clues.events) {
    if (!clues.focus.covers(event)) continue;
    clues.raise(clues.index_of(event), weight_of_outcome(event, clues.subjects));
    if (clues.focus.is_narrow())
      clues.raise(clues.index_of(event), weight_near_failure(event, clues));
  }
}

// For one booking, one click on Pay, one payment and one refund are routine, but two are not.
void weigh_repeats(Clues& clues) {
  std::map<std::pair<std::int64_t, std::string_view>, std::size_t> firsts;
  for (const Event& event : clues.events) {
    const bool click = event.kind == Kind::asked && event.route == Route::pay;
    const bool creates = event.kind == Kind::provider_called && event.text.starts_with("create");
    if ((!click && !creates) || !clues.focus.covers(event)) continue;
    const auto [first, fresh] =
        firsts.try_emplace({clues.subjects.of(event).booking, event.text}, clues.index_of(event));
    if (fresh) continue;
    clues.raise(first->second, Weight::telling);
    clues.raise(clues.index_of(event), Weight::telling);
  }
}

void weigh_tasks(Clues& clues) {
  for (const auto& [task, calls] : clues.calls) {
    const Event& first = clues.events[calls.front()];
    if (!clues.focus.covers(first)) continue;
    bool published = false;
    for (const std::size_t index : calls) {
      published = published || clues.events[index].kind == Kind::published;
      if (published && is_commit(clues.events[index])) clues.raise(index, Weight::cause);
    }
    if (const Event* request = clues.subjects.request_of(first))
      weigh_reasons(clues, calls, *request);
  }
}

// A shrunk run needs every fault that it has. An unshrunk one has many that do not matter.
void weigh_faults(Clues& clues) {
  const bool few = std::ranges::count(clues.events, Kind::fault, &Event::kind) <= few_faults;
  for (const Event& event : clues.events) {
    if (event.kind != Kind::fault) continue;
    const std::size_t index = clues.index_of(event);
    clues.raise(index, few                         ? Weight::fault
                       : clues.focus.covers(event) ? Weight::telling
                                                   : Weight::background);
    if (few && (event.fault == Fault::pause || event.fault == Fault::network))
      weigh_meanwhile(clues, event);
    if (!few || (event.fault != Fault::crash && event.fault != Fault::pause)) continue;
    // What the task had just done, and the last thing that it had written.
    bool latest = true;
    for (const std::size_t call : std::views::reverse(clues.calls_beside(index))) {
      if (call >= index) continue;
      const bool wrote = !changes_of(clues.events[call]).empty();
      if (std::exchange(latest, false) || wrote) clues.raise(call, Weight::crux);
      if (wrote) break;
    }
  }
}

}  // namespace lastseat::traces
