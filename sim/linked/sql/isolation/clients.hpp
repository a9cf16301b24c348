#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/linked/sql/engine.hpp"
#include "sim/linked/sql/isolation/spec.hpp"

namespace lastseat::sim::sql::isolation {

// What a connection has been sent in answer to its last block of SQL.
struct Reply {
  struct Message {
    enum class Kind : std::uint8_t { notice, rows, done };
    Kind kind;
    std::string text;  // Rows are a table, as libpq prints it.
  };

  std::vector<Message> messages;
  std::optional<impl::Result> result;  // Of the last statement; nothing while it runs.
};

// Connections to one engine, and the passing of time between them.
class Clients : private ClientListener, private RowListener {
 public:
  // Picks which of several sessions that wake together goes first. PostgreSQL leaves it to chance.
  using Race = std::function<std::size_t(std::size_t rivals)>;

  Clients(std::size_t count, std::uint64_t max_rows, impl::Instant start);

  void checkpoint() { engine_.checkpoint(); }
  // Returns to the checkpoint, with fresh connections.
  void restore();
  void reconnect(std::size_t client);
  void decide_races(Race race) { race_ = std::move(race); }

  // Each of these runs every session as far as it can go. They throw SpecError for a refusal.
  void send(std::size_t client, const SqlBlock& sql);
  void cancel(std::size_t client);
  void pass(impl::Duration time);
  // Goes on to the next deadline, if one comes by `limit`, and says whether one did.
  bool pass_to_deadline(impl::Instant limit);

  impl::Instant now() const { return engine_.time(); }
  Reply& reply(std::size_t client) { return clients_[client].reply; }
  bool is_blocked(std::size_t client) const { return !engine_.blockers(id(client)).empty(); }
  bool in_transaction(std::size_t client) const { return engine_.in_transaction(id(client)); }
  bool has_uncommitted_work(std::size_t client) const {
    return engine_.holds_row_locks(id(client));
  }

  // The tables whose rows have been changed for good since the last restore.
  const std::set<std::string>& changed_tables() const { return changed_tables_; }

 private:
  struct Client {
    const SqlBlock* sql = nullptr;
    Reply reply;
    bool ended = false;
    std::set<std::string> written;  // Tables, by its open transaction.
  };

  static SessionId id(std::size_t client) { return static_cast<SessionId>(client); }
  void notice(SessionId session, std::string_view severity, std::string_view message) override;
  void finished(SessionId session, std::span<const std::string> columns,
                std::span<const std::string> cells) override;
  void row_written(SessionId session, std::string_view table, std::span<const std::string> columns,
                   std::span<const impl::Value> before,
                   std::span<const impl::Value> after) override;
  void note_end_of_transaction(std::size_t client);
  void attempt(std::size_t client, const std::function<std::optional<impl::Result>()>& call);
  void run_woken();

  Engine engine_{RowOrder::heap};
  std::vector<Client> clients_;
  std::set<std::string> changed_tables_;
  Race race_;
};

}  // namespace lastseat::sim::sql::isolation
