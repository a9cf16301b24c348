#include "traces/render/conflicts.hpp"

#include <algorithm>
#include <ranges>

#include <absl/strings/match.h>

#include "traces/support/sql_text.hpp"

namespace lastseat::traces {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool changes_its_key(const Event& event) {
  if (event.kind != Kind::redis_command) return true;
  const auto any_in = [](std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
  };
  return !any_in(event.text, {"GET", "TTL", "EXISTS", "SET NX", "DEL", "LEN", "RANGE", "MEMBER"}) &&
         !(event.detail && any_in(event.detail->note, {"to no effect", "-> nil"}));
}

const RowChange::Cell* cell_named(const RowChange& change, std::string_view column) {
  for (const auto* cells : {&change.cells, &change.unchanged}) {
    const auto found = std::ranges::find(*cells, column, &RowChange::Cell::column);
    if (found != cells->end()) return &*found;
  }
  return nullptr;
}

// Whether the row can pass the filters, and whether any of them applied to it.
std::pair<bool, bool> matches(const TableRead& read, const RowChange& change, const Event& event) {
  const auto given = [&](std::size_t number) -> std::string_view {
    const bool known = event.detail && number - 1 < event.detail->parameters.size();
    return known ? std::string_view(event.detail->parameters[number - 1]) : "";
  };
  bool named = false;
  for (const TableRead::Filter& filter : read.filters) {
    const RowChange::Cell* const cell = cell_named(change, filter.column);
    if (cell == nullptr) continue;
    const auto equals = [&](std::size_t number) {
      return given(number) == cell->before || given(number) == cell->after;
    };
    if (std::ranges::none_of(filter.parameters, equals)) return {false, false};
    named = true;
  }
  return {true, named};
}

}  // namespace

std::span<const RowChange> changes_of(const Event& event) {
  return event.detail ? std::span(event.detail->changes) : std::span<const RowChange>();
}

bool is_redis(const Event& event) {
  return event.kind >= Kind::redis_command && event.kind <= Kind::key_deleted;
}

Conflicts::Conflicts(std::span<const Event> events) : events_(events), steps_(events.size()) {
  follow_transactions();
  for (std::size_t index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (steps_[index].rolled_back) continue;
    // A key's lifetime is no part of its value.
    if (is_redis(event) && changes_its_key(event) && !contains(event.text, "EXPIRE"))
      key_writes_[event.key].push_back(index);
    for (const RowChange& change : changes_of(event))
      row_writes_[change.table].emplace_back(index, &change);
  }
}

void Conflicts::follow_transactions() {
  struct Open {
    std::vector<std::size_t> steps;
    std::size_t savepoint = 0;  // How many of them came before the last one.
    bool one_snapshot = false;
    Actor actor;
  };
  std::map<std::uint64_t, Open> open;  // By connection.
  std::map<std::string_view, std::string> verbs;
  std::size_t replica_stopped = 0;
  const auto undo = [&](const Open& transaction, std::size_t from) {
    for (const std::size_t step : transaction.steps | std::views::drop(from))
      steps_[step].rolled_back = true;
  };
  const auto end = [&](const Open& transaction, std::size_t at) {
    for (const std::size_t step : transaction.steps) {
      steps_[step].end = at;
      if (!steps_[step].rolled_back) steps_[step].commit = at;
    }
  };
  for (std::size_t index = 0; index < events_.size(); ++index) {
    const Event& event = events_[index];
    steps_[index] = {index, index, index};
    if (event.fault == Fault::replica_lag) {
      if (event.kind == Kind::fault) replica_stopped = index;
      steps_[index].snapshot = replica_stopped;
    }
    if (event.kind == Kind::fault && event.fault == Fault::crash) {
      // A COMMIT that was already sent still arrives, and then sets this right.
      for (auto& [key, transaction] : open) {
        if (event.actor == transaction.actor || event.actor.role == Role::world)
          for (const std::size_t step : transaction.steps) steps_[step].end = index;
      }
    }
    if (event.kind != Kind::statement && event.kind != Kind::abandoned) continue;
    const auto [known, fresh] = verbs.try_emplace(event.text);
    if (fresh) known->second = gist_of(event.text).verb;
    const std::string& verb = known->second;
    if (verb == "BEGIN" || verb == "START") open[event.key] = {.actor = event.actor};
    const auto found = open.find(event.key);
    if (found == open.end()) continue;
    Open& transaction = found->second;
    if (verb == "BEGIN" || verb == "START" || verb == "SET") {
      transaction.one_snapshot |= !isolation_named(event.text).empty();
    } else if (verb == "SAVEPOINT") {
      transaction.savepoint = transaction.steps.size();
    } else if (verb == "COMMIT" || verb == "END" || event.kind == Kind::abandoned ||
               (verb == "ROLLBACK" && !contains(event.text, " TO "))) {
      if (verb == "ROLLBACK" || event.kind == Kind::abandoned || !event.outcome.empty())
        undo(transaction, 0);
      end(transaction, index);
      open.erase(found);
    } else {
      transaction.steps.push_back(index);
      steps_[index] = {never, never, transaction.one_snapshot ? transaction.steps.front() : index};
      if (verb == "ROLLBACK" || !event.outcome.empty()) undo(transaction, transaction.savepoint);
    }
  }
  for (const auto& [key, transaction] : open) {
    if (!transaction.steps.empty() && end_of(transaction.steps.front()) != never)
      undo(transaction, 0);
  }
}

bool Conflicts::writes(std::size_t step) const {
  const Event& event = events_[step];
  return is_redis(event) ? changes_its_key(event) : !changes_of(event).empty();
}

bool Conflicts::is_of_a_standing_row(const RowChange& change) const {
  return std::ranges::none_of(row_writes_.at(change.table), [&](const auto& write) {
    return write.second->write == RowChange::Write::inserted && write.second->row == change.row;
  });
}

bool Conflicts::sees(std::size_t step, std::size_t write) const {
  const bool own = events_[step].task == events_[write].task;
  return own ? write < step : commit_of(write) < steps_[step].snapshot;
}

const std::vector<Conflicts::Overlap>& Conflicts::read_by(std::size_t step) const {
  const auto [entry, fresh] = read_.try_emplace(step);
  if (!fresh) return entry->second;
  const Event& event = events_[step];
  if (event.kind == Kind::statement) entry->second = rows_read_by(event);
  if (is_redis(event) && key_writes_.contains(event.key)) {
    for (const std::size_t write : key_writes_.at(event.key)) entry->second.push_back({write});
  }
  std::erase_if(entry->second, [&](const Overlap& each) { return each.write == step; });
  std::ranges::stable_sort(entry->second, {}, &Overlap::write);
  return entry->second;
}

std::vector<Conflicts::Overlap> Conflicts::rows_read_by(const Event& event) const {
  const auto [parsed, fresh] = parsed_.try_emplace(event.text);
  if (fresh) parsed->second = reads_of(event.text);
  const bool inserts = absl::StartsWithIgnoreCase({event.text.data(), event.text.size()}, "INSERT");
  std::vector<TableRead> reads = parsed->second;
  // A view's columns are taken to have the names that they have in its tables.
  for (std::size_t base = 0; event.detail && base < event.detail->base_tables.size(); ++base) {
    TableRead& through = reads.emplace_back(TableRead{event.detail->base_tables[base]});
    through.columns = {"*"};
    for (const TableRead& named : parsed->second) {
      if (!row_writes_.contains(named.table))
        through.filters.insert(through.filters.end(), named.filters.begin(), named.filters.end());
    }
  }
  std::vector<Overlap> found;
  for (const TableRead& read : reads) {
    // An INSERT depends on its own table only when a unique key stops it.
    const bool is_target = inserts && &read == &reads.front();
    if (!row_writes_.contains(read.table) || (is_target && !changes_of(event).empty())) continue;
    const std::size_t first = found.size();
    std::set<std::string_view> rows;
    for (const auto& [write, change] : row_writes_.at(read.table)) {
      auto [passes, named] = matches(read, *change, event);
      if (is_target)
        named = event.detail && std::ranges::count(event.detail->parameters, change->row) > 0;
      Overlap overlap{write, change, {}, named};
      for (const RowChange::Cell& cell : change->cells) {
        if (read.columns.contains(cell.column) || read.columns.contains("*"))
          overlap.columns.insert(cell.column);
      }
      if (passes && (!overlap.columns.empty() || change->write != RowChange::Write::updated))
        found.push_back(std::move(overlap));
      if (passes && named && events_[write].task != event.task) rows.insert(change->row);
    }
    // A filter that several rows pass, such as the event's id, picks none of them out.
    for (Overlap& overlap : std::span(found).subspan(first)) overlap.named &= rows.size() <= 1;
  }
  return found;
}

std::vector<Conflicts::Overlap> Conflicts::overwritten_by(std::size_t write) const {
  std::vector<Overlap> found;
  for (const RowChange& change : changes_of(events_[write])) {
    if (change.write == RowChange::Write::inserted || !row_writes_.contains(change.table)) continue;
    std::vector<RowChange::Cell> left = change.cells;
    for (const auto& [earlier, theirs] : std::views::reverse(row_writes_.at(change.table))) {
      if (earlier >= write || theirs->row != change.row) continue;
      Overlap overlap{earlier, theirs};
      for (const RowChange::Cell& cell : theirs->cells) {
        const auto same = [&](const RowChange::Cell& own) {
          return own.column == cell.column && own.before == cell.after;
        };
        if (std::erase_if(left, same) > 0) overlap.columns.insert(cell.column);
      }
      if (!overlap.columns.empty()) found.push_back(std::move(overlap));
    }
  }
  return found;
}

}  // namespace lastseat::traces
