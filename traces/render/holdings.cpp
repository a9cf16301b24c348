#include "traces/render/holdings.hpp"

#include <fmt/format.h>

#include "traces/render/conflicts.hpp"
#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {

namespace {

// A Redis command's note starts with its verb, and then its key.
std::string key_named_in(const Event& event) {
  if (!event.detail || !event.detail->note.starts_with(event.text)) return "";
  const std::string& note = event.detail->note;
  const std::size_t start = std::min(event.text.size() + 1, note.size());
  return printable(note.substr(start, note.find_first_of(" ,", start) - start)) + ' ';
}

}  // namespace

std::string Holdings::holder(const Event& event) const {
  const std::string behalf = narrator_.behalf(event);
  return actor_name(event.actor) + (behalf.empty() ? "" : ", " + behalf + ",");
}

std::vector<Holdings::Change> Holdings::row_locks_after(const Event& event) {
  const std::string key = "task " + hex(event.task);
  if (event.kind != Kind::lock_wait && !event.locking) {
    if (locked_.erase(event.task) == 0) return {};
    return {{"locks", key, ""}};
  }
  Locks& locks = locked_[event.task];
  locks.actor = event.actor;
  std::set<std::string>& rows = locks.rows;
  const std::string table = gist_of(event.text).table;
  for (const RowChange& change : changes_of(event)) rows.insert(change.table + " " + change.row);
  if (event.kind == Kind::statement && gist_of(event.text).locks && event.quantity > 0)
    rows.insert("rows of " + table);
  std::string text = holder(event);
  if (!rows.empty() || event.kind != Kind::lock_wait) {
    text +=
        rows.empty() ? " holds a row lock" : fmt::format(" has locked {}", fmt::join(rows, ", "));
  }
  if (event.kind == Kind::lock_wait)
    text += fmt::format("{} waits for {}", rows.empty() ? "" : " and", table);
  locks.text = printable(text);
  return {{"locks", key, locks.text}};
}

// The database frees a dead instance's locks at once, unless it has not noticed the death.
std::vector<Holdings::Change> Holdings::locks_after_crash(const Event& fault) {
  std::vector<Change> changes;
  if (fault.fault != Fault::crash) return changes;
  const bool linger = fault.text.ends_with("does not notice");
  std::erase_if(locked_, [&](const auto& entry) {
    const Locks& locks = entry.second;
    if (fault.actor != locks.actor && fault.actor.role != Role::world) return false;
    changes.push_back({"locks", "task " + hex(entry.first),
                       linger ? locks.text + ", left by its crash until the idle time-out" : ""});
    return true;
  });
  return changes;
}

Holdings::Change Holdings::account_after(const Event& event) {
  const std::uint32_t buyer = narrator_.subjects().of(event).buyer;
  Account& account = accounts_[buyer];
  const auto amount = static_cast<std::uint64_t>(event.amount);
  if (event.kind == Kind::charged) account.charged += amount;
  if (event.kind == Kind::refunded) account.refunded += amount;
  if (event.kind == Kind::refund_failed) account.refunded -= amount;
  if (event.kind == Kind::ticket_voided) account.voided.insert(event.ticket);
  if (event.kind == Kind::ticket_issued) account.tickets.insert(event.ticket);
  if (account.voided.contains(event.ticket)) account.tickets.erase(event.ticket);
  const std::string name = buyer == 0 ? "an unknown buyer" : actor_name({Role::buyer, buyer});
  return {"money", name,
          fmt::format("{}: paid {}, refunded {}, {}", name,
                      money(static_cast<std::int64_t>(account.charged)),
                      money(static_cast<std::int64_t>(account.refunded)),
                      count_of(account.tickets.size(), "ticket"))};
}

std::vector<Holdings::Change> Holdings::after(const Event& event) {
  switch (event.kind) {
    case Kind::statement:
    case Kind::lock_wait:
    case Kind::abandoned: return row_locks_after(event);
    case Kind::fault: return locks_after_crash(event);
    case Kind::key_claimed:
      // Redis tells nobody when a key lapses, so the history cannot say whether it is still there.
      return {{"locks", "key " + hex(event.key),
               fmt::format("{} took the Redis lock {}at {}, not deleted since", holder(event),
                           key_named_in(event), precise_time(event.time))}};
    case Kind::key_deleted: return {{"locks", "key " + hex(event.key), ""}};
    case Kind::charged:
    case Kind::refunded:
    case Kind::refund_failed:
    case Kind::ticket_issued:
    case Kind::ticket_voided: return {account_after(event)};
    default: return {};
  }
}

}  // namespace lastseat::traces
