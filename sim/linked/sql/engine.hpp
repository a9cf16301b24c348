#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "impl/ports/sql.hpp"
#include "sim/linked/sql/core/listeners.hpp"

namespace lastseat::sim::sql {

// PostgreSQL 15 in miniature: a plain object with no threads, sockets or clock of its own.
// Statements interleave, stop at a lock and resume. Every call is deterministic.
class Engine {
 public:
  explicit Engine(RowOrder order = RowOrder::key);
  ~Engine();

  // Remembers the tables, committed rows and sequences. No transaction may be open.
  void checkpoint();
  // Closes every session and returns to the checkpoint. Prepared statements survive.
  void restore();

  // The time that now(), clock_timestamp() and the time-outs see.
  void set_time(impl::Instant now);
  impl::Instant time() const;

  SessionId connect(const SessionSettings& settings = {});
  // With RowOrder::key, a writer waits for a row's sharers in order of rank, not of arrival.
  // Sessions with distinct ranks then commute as they take or free a shared lock.
  void set_rank(SessionId session, std::uint64_t rank);
  // Abandons the session's waiting statement, if any, and rolls back its transaction.
  void disconnect(SessionId session);

  // Runs one statement, or gives nothing while it waits for a lock. Throws UnsupportedSql.
  // Several statements in one text run as psql -c runs them, and give the last one's result.
  std::optional<impl::Result> execute(SessionId session, const impl::Sql& sql,
                                      std::span<const impl::Value> parameters = {});

  // Takes the next waiting session that may now go on, in the order PostgreSQL would wake them.
  std::optional<SessionId> take_woken();
  // Continues a woken session's statement, which may stop at another lock.
  std::optional<impl::Result> resume(SessionId session);

  // When the session's next deadlock check, lock time-out or idle time-out is due.
  std::optional<impl::Instant> deadline(SessionId session) const;
  // Acts on a deadline that has come. Gives the failure that ends a waiting statement (40P01,
  // 55P03) or the whole session (25P03), or nothing if the statement waits on.
  std::optional<impl::Result> expire(SessionId session);

  // Ends a waiting statement, as a client's cancel request does (57014).
  impl::Result cancel(SessionId session);

  // A session that sees the tables as they are now, whatever is committed later.
  SessionId freeze();
  // Runs a query on such a session, at the present time.
  impl::Result ask_frozen(SessionId frozen, const impl::Sql& sql,
                          std::span<const impl::Value> parameters);
  // Undoes every commit that it cannot see. No other transaction may have written anything.
  void rewind_to(SessionId frozen);

  // The sessions whose locks, or places in a queue, keep this one waiting.
  std::vector<SessionId> blockers(SessionId session) const;

  bool in_transaction(SessionId session) const;
  // Whether the open transaction has locked or written any row.
  bool holds_row_locks(SessionId session) const;

  // Equal for states that differ only in transaction ids, dead row versions and session ids, which
  // no later call can observe. `session_names` gives each open session a stable name, by id.
  std::uint64_t state_hash(std::span<const std::uint64_t> session_names) const;

  void listen(RowListener* listener);
  void listen(AccessListener* listener);
  void listen(ClientListener* listener);
  void leave_order_to(OrderChooser* chooser);

  // From now on, calls throw UnsupportedSql once they have handled this many rows in all.
  void limit_work(std::uint64_t rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lastseat::sim::sql
