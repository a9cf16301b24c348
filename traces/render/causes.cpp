#include "traces/render/causes.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

// The costs of a cause.
constexpr int decisive = 5;
constexpr int direct = 10;
constexpr int notable = 20;
constexpr int ordinary = 35;
constexpr int routine = 60;

bool is_work(const Event& event) {
  return event.task != 0 && event.kind >= Kind::statement && event.kind <= Kind::counted &&
         event.kind != Kind::abandoned && event.kind != Kind::delivered;
}

bool is_stale(const Event& event) {
  return event.kind == Kind::statement && event.fault == Fault::replica_lag;
}

bool names_an_owner(const RowChange::Cell& cell) {
  const Salience salience = salience_of(cell.after);
  const std::string& name = cell.column;
  const bool is_json = cell.after.starts_with('[') || cell.after.starts_with('{');
  return salience != Salience::null && name != "id" && !is_json &&
         (name.ends_with("_by") || name.ends_with("_id") || name.ends_with("Id") ||
          (salience == Salience::text && name != "status" && name != "state"));
}

// A change to only a timestamp or a generated id says little.
bool is_telling(const RowChange& change) {
  return change.write != RowChange::Write::updated ||
         std::ranges::any_of(change.cells, [](const RowChange::Cell& cell) {
           return salience_of(cell.after) <= Salience::number;
         });
}

bool same_row(const Conflicts::Overlap& one, const Conflicts::Overlap& other) {
  return one.change == nullptr || other.change == nullptr ||
         (one.change->table == other.change->table && one.change->row == other.change->row);
}

}  // namespace

bool is_grant(const Event& event) {
  return event.kind == Kind::answered && event.route == Route::hold && event.status == 201;
}

bool came_too_late(const Event& event) {
  return is_redis(event) && event.detail && event.detail->note.ends_with(lapsed_key_remark);
}

Causes::Causes(std::span<const Event> events, const Subjects& subjects)
    : conflicts(events), events_(events), subjects_(subjects) {
  for (std::size_t step = 0; step < events.size(); ++step) {
    bookings_.push_back(subjects.of(events[step]).booking);
    if (events[step].kind == Kind::ticket_issued && !subjects.repeats(events[step]))
      tickets_[bookings_.back()] = step;
    if (is_work(events[step])) calls_[events[step].task].push_back(step);
    if (events[step].kind == Kind::answered || events[step].kind == Kind::webhook_answered)
      answers_[events[step].task] = step;
  }
}

std::span<const std::size_t> Causes::calls_beside(std::size_t step) const {
  const auto found = calls_.find(events_[step].task);
  return found == calls_.end() ? std::span<const std::size_t>() : found->second;
}

// A booking's tasks act together. Any other task acts alone.
std::uint64_t Causes::party_of(std::size_t step) const {
  return bookings_[step] != 0 ? bookings_[step] : events_[step].task;
}

std::size_t Causes::latest(std::size_t before, const auto& matches) const {
  while (before > 0) {
    if (matches(events_[--before])) return before;
  }
  return Conflicts::never;
}

const Causes::Overlaps& Causes::missed_by(std::size_t step) const {
  const auto [known, fresh] = missed_.try_emplace(step);
  Overlaps& missed = known->second;
  if (!fresh) return missed;
  const std::vector<Conflicts::Overlap>& overlaps = conflicts.read_by(step);
  const std::size_t last_call = calls_beside(step).empty() ? step : calls_beside(step).back();
  const auto read_again = [&](std::size_t write) {
    return !is_redis(events_[step]) &&
           std::ranges::any_of(calls_beside(step), [&](std::size_t call) {
             const auto of_it = [&](const Conflicts::Overlap& again) {
               return again.write == write && again.named && !again.columns.empty();
             };
             return call > step && events_[call].text.starts_with("SELECT") &&
                    events_[call].text != events_[step].text && !conflicts.writes(step) &&
                    std::ranges::any_of(conflicts.read_by(call), of_it);
           });
  };
  Overlaps acts;
  for (const Conflicts::Overlap& own : overlaps) {
    if (own.write > step && party_of(own.write) == party_of(step)) acts.push_back(&own);
  }
  for (const Conflicts::Overlap& rival : overlaps) {
    if (events_[rival.write].task == events_[step].task || conflicts.sees(step, rival.write) ||
        (rival.change != nullptr && !is_telling(*rival.change) && !is_stale(events_[step])) ||
        (is_redis(events_[step]) && conflicts.writes(step)))
      continue;
    // The party's own next write to that row is the act that rests on the read.
    const auto act =
        std::ranges::find_if(acts, [&](const auto* own) { return same_row(*own, rival); });
    // With no such write, its ticket is.
    const auto ticket = tickets_.find(bookings_[step]);
    const std::size_t acts_at = act != acts.end() ? (*act)->write
                                : ticket != tickets_.end() && is_shared_with(step, rival)
                                    ? ticket->second
                                    : 0;
    const bool acts_later =
        acts_at > rival.write && !conflicts.writes(step) && party_of(rival.write) != party_of(step);
    const bool in_time = rival.write < (conflicts.writes(step) ? step : last_call);
    if ((in_time || (acts_later && rival.named)) && !read_again(rival.write))
      missed.push_back(&rival);
  }
  return missed;
}

bool Causes::is_shared_with(std::size_t step, const Conflicts::Overlap& rival) const {
  return rival.named && rival.change != nullptr && bookings_[rival.write] != 0 &&
         bookings_[rival.write] != bookings_[step] && conflicts.is_of_a_standing_row(*rival.change);
}

bool Causes::is_in_long_task(std::size_t step) const {
  return events_[step].kind == Kind::statement && calls_beside(step).size() > 30;
}

std::optional<Route> Causes::route_of(std::size_t step) const {
  const Event* const request = subjects_.request_of(events_[step]);
  return request != nullptr ? std::optional(request->route) : std::nullopt;
}

std::size_t Causes::twin_of(std::size_t read, std::size_t rivals_write) const {
  return latest(rivals_write, [&](const Event& other) {
    const auto step = static_cast<std::size_t>(&other - events_.data());
    return other.text == events_[read].text && other.kind == events_[read].kind &&
           party_of(step) == party_of(rivals_write) &&
           (!is_in_long_task(read) || route_of(step) == route_of(read));
  });
}

std::set<std::size_t> Causes::stale_checks(std::span<const std::size_t> evidence) const {
  std::map<std::pair<std::uint64_t, std::optional<Route>>, std::pair<std::size_t, std::size_t>>
      last;
  for (std::size_t step = 0; step < events_.size(); ++step) {
    const auto same_party = [&](std::size_t other) { return party_of(other) == party_of(step); };
    if (!is_in_long_task(step) || std::ranges::none_of(evidence, same_party)) continue;
    for (const Conflicts::Overlap* missed : missed_by(step)) {
      if (is_shared_with(step, *missed))
        last[{party_of(step), route_of(step)}] = {step, missed->write};
    }
  }
  std::set<std::size_t> steps;
  for (const auto& [read, write] : std::views::values(last))
    steps.insert({read, write, twin_of(read, write)});
  steps.erase(Conflicts::never);
  return steps;
}

Causes::Overlaps Causes::seen_by(std::size_t step) const {
  Overlaps seen;
  std::set<std::tuple<std::string, std::string, std::string>> cells;
  for (const Conflicts::Overlap& each : std::views::reverse(conflicts.read_by(step))) {
    if (!conflicts.sees(step, each.write)) continue;
    const RowChange none;
    const RowChange& row = each.change != nullptr ? *each.change : none;
    bool news = each.columns.empty() && cells.emplace(row.table, row.row, "").second;
    for (const std::string& column : each.columns)
      news = cells.emplace(row.table, row.row, column).second || news;
    if (news && events_[each.write].task != events_[step].task) seen.push_back(&each);
  }
  return seen;
}

std::uint64_t Causes::owner_removed_by(std::size_t write) const {
  const std::span<const RowChange> changes = changes_of(events_[write]);
  if (changes.empty() || changes[0].write != RowChange::Write::updated) return 0;
  for (const Conflicts::Overlap& old : conflicts.overwritten_by(write)) {
    for (const RowChange::Cell& cell : old.change->cells) {
      if (old.columns.contains(cell.column) && names_an_owner(cell)) return party_of(old.write);
    }
  }
  return 0;
}

bool Causes::displaces_a_rival(std::size_t write) const {
  const std::uint64_t owner = owner_removed_by(write);
  return owner != 0 && owner != party_of(write);
}

bool Causes::rests_on_a_stale_read(std::size_t write) const {
  for (const RowChange& change : changes_of(events_[write])) {
    const auto rivals_it = [&](const Conflicts::Overlap* rival) {
      const bool both_add = rival->change != nullptr &&
                            change.write == RowChange::Write::inserted &&
                            rival->change->write == change.write;
      return rival->change != nullptr && rival->change->table == change.table &&
             (both_add || rival->change->row == change.row);
    };
    for (const std::size_t read : calls_beside(write)) {
      if (read <= write && std::ranges::any_of(missed_by(read), rivals_it)) return true;
    }
  }
  return std::ranges::any_of(missed_by(write),
                             [&](const auto* rival) { return rival->write < write; });
}

// The task was asked for something, and ended with nothing changed. Its reads say why.
bool Causes::is_in_idle_task(std::size_t call) const {
  const Event* const request = subjects_.request_of(events_[call]);
  if (request == nullptr || request->route == Route::booking || request->route == Route::seat_map ||
      (request->kind != Kind::delivered && !answers_.contains(request->task)))
    return false;
  return std::ranges::none_of(calls_beside(call), [&](std::size_t other) {
    return events_[other].kind == Kind::provider_called || events_[other].kind == Kind::published ||
           (!changes_of(events_[other]).empty() && !conflicts.rolled_back(other));
  });
}

int Causes::cost_of(std::size_t call) const {
  const auto [known, fresh] = costs_.try_emplace(call);
  if (!fresh) return known->second;
  const Event& event = events_[call];
  const auto same_again = [&](const Event& other) {
    return &other != &event && other.kind == event.kind && other.text == event.text &&
           bookings_[&other - events_.data()] == bookings_[call];
  };
  if (event.kind == Kind::statement) {
    known->second = cost_of_statement(call);
  } else if (event.kind == Kind::provider_called) {
    const bool repeats =
        event.text.starts_with("create") && std::ranges::any_of(events_, same_again);
    known->second = repeats ? direct : event.text.starts_with("capture") ? notable : routine;
  } else if (is_redis(event) && event.kind != Kind::key_claimed) {
    const auto is_a_rivals = [&](const Conflicts::Overlap* seen) {
      return party_of(seen->write) != party_of(call);
    };
    const bool heard =
        !event.text.ends_with("EXPIRE") &&
        (!missed_by(call).empty() || std::ranges::any_of(seen_by(call), is_a_rivals));
    known->second = came_too_late(event)     ? decisive
                    : heard                  ? direct
                    : conflicts.writes(call) ? notable + direct
                                             : ordinary;
  } else {
    known->second = event.kind == Kind::lock_wait ? ordinary : direct;
  }
  return known->second;
}

int Causes::cost_of_statement(std::size_t call) const {
  const Event& event = events_[call];
  const SqlGist gist = gist_of(event.text);
  if (!event.outcome.empty() || is_stale(event)) return decisive;
  if (!isolation_named(event.text).empty()) return direct;
  if (gist.table.empty()) {
    const auto begins_again = [&](std::size_t other) {
      return other > call && events_[other].text.starts_with("BEGIN");
    };
    const bool partial =
        gist.verb == "COMMIT" && std::ranges::any_of(calls_beside(call), begins_again);
    return partial ? notable : 2 * routine;
  }
  if (std::ranges::any_of(missed_by(call), &Conflicts::Overlap::named)) return decisive;
  const Overlaps seen = seen_by(call);
  if (conflicts.writes(call)) {
    const RowChange& change = changes_of(event).front();
    if (displaces_a_rival(call) || rests_on_a_stale_read(call)) return decisive;
    if (!is_telling(change)) return routine;
    std::vector<Cause> unaware;
    add_the_unaware(call, unaware);
    if (std::ranges::count(unaware, 0, &Cause::cost) > 0) return decisive;
    if (owner_removed_by(call) != 0) return direct;
    if (change.write == RowChange::Write::deleted) return direct + decisive;
    const bool rivals = std::ranges::any_of(conflicts.read_by(call), [&](const auto& other) {
      return party_of(other.write) != party_of(call) && other.named;
    });
    return rivals ? notable : notable + direct;
  }
  const bool is_write = gist.verb != "SELECT";
  if (is_write && (is_in_idle_task(call) || std::ranges::any_of(seen, &Conflicts::Overlap::named)))
    return direct;
  if (is_in_idle_task(call)) return seen.empty() ? ordinary : direct;
  if (!missed_by(call).empty()) return direct + decisive;
  return seen.empty() || is_write ? routine : notable + direct;
}

std::vector<Causes::Cause> Causes::of(std::size_t step) const {
  std::vector<Cause> causes;
  if (events_[step].kind == Kind::fault) add_victims(step, causes);
  add_task(step, causes);
  add_shown(step, causes);
  add_unpaid(step, causes);
  add_data(step, causes);
  add_locks(step, causes);
  add_messages(step, causes);
  std::erase_if(causes, [](const Cause& each) { return each.step == Conflicts::never; });
  return causes;
}

std::vector<Causes::Cause> Causes::of_booking(std::size_t step, std::size_t end) const {
  std::vector<Cause> causes;
  for (std::size_t other = 0; other < end && bookings_[step] != 0; ++other) {
    const Event& event = events_[other];
    if (!conflicts.rolled_back(other) && owner_removed_by(other) == party_of(step))
      causes.push_back({other, direct});
    if (bookings_[other] != bookings_[step] || event.origin != Origin::own) continue;
    if (is_work(event)) causes.push_back({other, cost_of(other) + direct});
    const bool turns = event.kind == Kind::declined || event.kind == Kind::authorized ||
                       (event.kind == Kind::asked && event.route == Route::release);
    if (turns || event.kind == Kind::charged) causes.push_back({other, notable});
  }
  return causes;
}

// The task's earlier calls, the nearest first, and the request that it served.
void Causes::add_task(std::size_t step, std::vector<Cause>& causes) const {
  int distance = 0;
  for (const std::size_t call : std::views::reverse(calls_beside(step))) {
    if (call < step) causes.push_back({call, cost_of(call) + std::min(distance++, decisive)});
  }
  const Event* const request = subjects_.request_of(events_[step]);
  if (request == nullptr) return;
  const auto began = static_cast<std::size_t>(request - events_.data());
  const auto answer = answers_.find(request->task);
  if (request->route == Route::hold) {
    if (answer != answers_.end()) causes.push_back({answer->second, direct});
  } else if (request->route != Route::booking && request->route != Route::queue) {
    // A request is worth a step if what it led to was out of the ordinary.
    const auto stands_out = [&](std::size_t call) { return cost_of(call) <= direct; };
    const bool ordinary_news = request->kind == Kind::webhook_sent &&
                               request->origin == Origin::own && !subjects_.repeats(*request) &&
                               std::ranges::none_of(calls_beside(step), stands_out);
    causes.push_back({began, ordinary_news ? notable + direct : direct});
  }
}

// A look changes nothing, so what it shows, such as a ticket, comes of the last write that it saw.
void Causes::add_shown(std::size_t step, std::vector<Cause>& causes) const {
  if (events_[step].kind != Kind::answered && events_[step].kind != Kind::ticket_issued) return;
  const std::size_t look =
      latest(step + 1, [](const Event& event) { return event.kind != Kind::ticket_issued; });
  if (look == Conflicts::never || events_[look].kind != Kind::answered ||
      events_[look].route != Route::booking || events_[look].actor != events_[step].actor)
    return;
  for (const std::size_t call : calls_beside(look)) {
    const Overlaps seen = seen_by(call);
    if (!seen.empty() && seen[0]->named) causes.push_back({seen[0]->write, notable});
  }
}

// A ticket that no payment explains comes of the booking's last write, and of a claim to have paid.
void Causes::add_unpaid(std::size_t step, std::vector<Cause>& causes) const {
  const auto last = [&](const auto& matches) {
    return latest(step, [&](const Event& event) {
      return bookings_[&event - events_.data()] == bookings_[step] && matches(event);
    });
  };
  const auto pays = [](const Event& event) {
    return event.origin == Origin::own &&
           (event.kind == Kind::charged || event.kind == Kind::authorized);
  };
  if (events_[step].kind != Kind::ticket_issued || last(pays) != Conflicts::never) return;
  const auto writes = [&](const Event& event) {
    return !conflicts.rolled_back(&event - events_.data()) &&
           std::ranges::any_of(changes_of(event), is_telling);
  };
  const auto claims = [](const Event& event) {
    return event.kind == Kind::webhook_sent ||
           (event.kind == Kind::asked && event.route == Route::come_back);
  };
  causes.push_back({last(writes), decisive});
  causes.push_back({last(claims), decisive});
}

void Causes::add_data(std::size_t step, std::vector<Cause>& causes) const {
  const Event& event = events_[step];
  for (const Conflicts::Overlap* missed : missed_by(step)) {
    // A lost update is a cause beyond doubt, unlike a check that a later request acts on.
    const auto loses_it = [&](std::size_t call) {
      const std::span<const RowChange> own = changes_of(events_[call]);
      return call > missed->write && !own.empty() && missed->change != nullptr &&
             same_row({call, own.data()}, *missed);
    };
    const bool lost = std::ranges::any_of(calls_beside(step), loses_it);
    const int cost = !missed->named ? notable : lost ? -decisive : decisive;
    causes.push_back({missed->write, cost});
    if (missed->write < step)
      causes.push_back({conflicts.commit_of(missed->write), missed->named ? 0 : cost});
    const auto acts_on_it = [&](const Conflicts::Overlap& own) {
      return own.write > step && party_of(own.write) == party_of(step) && same_row(own, *missed);
    };
    if (!conflicts.writes(step) &&
        (lost || std::ranges::any_of(conflicts.read_by(step), acts_on_it)))
      causes.push_back({twin_of(step, missed->write), cost + decisive});
  }
  add_the_unaware(step, causes);
  // What makes a write change nothing is as telling as that write.
  const bool stopped = !conflicts.writes(step) && event.text.starts_with("INSERT");
  int older = stopped ? -direct : 0;
  for (const Conflicts::Overlap* seen : seen_by(step)) {
    const bool dull = seen->change != nullptr && (!seen->named || !is_telling(*seen->change));
    causes.push_back({seen->write, (dull ? ordinary : direct) + older});
    if (!dull) older += direct;
  }
  for (const Conflicts::Overlap& old : conflicts.overwritten_by(step))
    causes.push_back({old.write, party_of(old.write) != party_of(step) ? direct : notable});
  const auto lapsed = [&](const Event& other) {
    return other.key == event.key && came_too_late(other);
  };
  if (is_redis(event)) causes.push_back({latest(step, lapsed), 0});
  if (came_too_late(event)) {
    const auto sets_its_life = [&](const Event& other) {
      return is_redis(other) && other.key == event.key && other.detail &&
             other.detail->note.find(" for ") != std::string::npos &&
             conflicts.writes(&other - events_.data());
    };
    causes.push_back({latest(step, sets_its_life), 0});
  }
}

// Whoever wrote without seeing this write, or read without seeing it and added a row beside it.
void Causes::add_the_unaware(std::size_t write, std::vector<Cause>& causes) const {
  const std::size_t commit = conflicts.commit_of(write);
  if (changes_of(events_[write]).empty() || commit == Conflicts::never) return;
  const RowChange& own = changes_of(events_[write]).front();
  const auto adds_beside = [&](std::size_t call) {
    const std::span<const RowChange> changes = changes_of(events_[call]);
    return !changes.empty() && changes[0].table == own.table && changes[0].write == own.write &&
           own.write == RowChange::Write::inserted && !conflicts.rolled_back(call);
  };
  const std::size_t first = calls_beside(write).empty() ? write : calls_beside(write).front();
  for (std::size_t other = first; other < commit; ++other) {
    const Overlaps& missed = missed_by(other);
    const auto found = std::ranges::find(missed, write, &Conflicts::Overlap::write);
    if (found == missed.end()) continue;
    const auto added = std::ranges::find_if(calls_beside(other), adds_beside);
    if (conflicts.writes(other) && other > write) {
      causes.push_back({other, 0});
    } else if (added != calls_beside(other).end() && !(*found)->columns.empty()) {
      causes.push_back({other, direct});
      causes.push_back({*added, direct});
    }
  }
}

// A wait, and the error that ends one, rest on the locks that were held in that table.
void Causes::add_locks(std::size_t step, std::vector<Cause>& causes) const {
  const Event& event = events_[step];
  if (event.kind != Kind::lock_wait && event.outcome != "40P01" && event.outcome != "55P03") return;
  const std::string table = gist_of(event.text).table;
  for (std::size_t other = 0; other < step; ++other) {
    const Event& holder = events_[other];
    const auto calls = calls_beside(other);
    const bool waits = holder.kind == Kind::lock_wait && !calls.empty() && calls.back() >= step;
    const bool holds = holder.locking && conflicts.end_of(other) >= step && holder.quantity > 0;
    if ((waits || holds) && gist_of(holder.text).table == table) causes.push_back({other, direct});
  }
}

void Causes::add_messages(std::size_t step, std::vector<Cause>& causes) const {
  const Event& event = events_[step];
  const auto of_payment = [&](std::initializer_list<Kind> kinds, std::string_view text = "") {
    return latest(step, [&](const Event& other) {
      return std::ranges::count(kinds, other.kind) > 0 && other.text.ends_with(text) &&
             other.payment == event.payment;
    });
  };
  if (event.kind == Kind::webhook_sent && event.text.ends_with("failed")) {
    causes.push_back({of_payment({Kind::declined, Kind::refund_failed}), decisive});
  } else if (event.kind == Kind::webhook_sent) {
    causes.push_back({of_payment({Kind::charged, Kind::authorized}), decisive});
  } else if (event.kind == Kind::refunded) {
    causes.push_back({of_payment({Kind::provider_called}, "refund"), decisive});
  } else if (event.kind == Kind::delivered) {
    const auto sent = [&](const Event& other) {
      return other.kind == Kind::published && other.key == event.key;
    };
    causes.push_back({latest(step, sent), decisive});
  }
}

// A repeated webhook should change nothing, so whatever it changes is a cause.
void Causes::add_work_done_twice(std::size_t fault, std::vector<Cause>& causes) const {
  for (std::size_t step = fault; step < events_.size(); ++step) {
    const Event* const request = subjects_.request_of(events_[step]);
    if (request != nullptr && request->kind == Kind::webhook_sent && subjects_.repeats(*request) &&
        bookings_[step] == bookings_[fault] && !conflicts.rolled_back(step) &&
        std::ranges::any_of(changes_of(events_[step]), is_telling))
      causes.push_back({step, decisive});
  }
}

// What the fault's task had just done, what it had written last or not yet committed, and what it
// did next.
void Causes::add_victims(std::size_t fault, std::vector<Cause>& causes) const {
  if (events_[fault].fault == Fault::duplicate_webhook) add_work_done_twice(fault, causes);
  const std::span<const std::size_t> calls = calls_beside(fault);
  const auto next = std::ranges::upper_bound(calls, fault);
  if (next != calls.end() && !events_[*next].text.starts_with("BEGIN"))
    causes.push_back({*next, notable});
  bool wrote = false;
  for (auto call = next; call != calls.begin();) {
    --call;
    const bool last = call + 1 == next && !events_[*call].text.starts_with("BEGIN");
    if (last || (conflicts.writes(*call) && (!wrote || conflicts.commit_of(*call) > fault)))
      causes.push_back({*call, direct});
    wrote = wrote || (conflicts.writes(*call) && conflicts.commit_of(*call) < fault);
  }
}

}  // namespace lastseat::traces
