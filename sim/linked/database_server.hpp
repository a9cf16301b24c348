#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "impl/ports/database.hpp"
#include "sim/linked/network.hpp"
#include "sim/linked/replicas.hpp"
#include "sim/linked/sql/engine.hpp"
#include "sim/linked/statement_notes.hpp"

namespace lastseat::sim {

class DatabaseServer;
struct SqlCall;

struct Connection : Shareable<Connection> {
  std::optional<sql::SessionId> session;  // Opened by the first statement.
  Name lease;                             // The call that took it from the pool; zero when idle.
  bool busy = false;                      // A statement is on its way, or running.
  Shared<SqlCall> waiting;                // The statement that has stopped at a lock.
  bool dropped = false;                   // The client is gone.
  bool drop_noticed = false;              // The server knows that the client is gone.
  bool closed = false;
  std::optional<Instant> alarm_time;
  EventQueue::Handle alarm;
};

struct SqlCall : Call {
  SqlCall(DatabaseServer& to, impl::Statement&& sent) : server(to), statement(std::move(sent)) {
    lasting = false;
  }

  void arrive() override;
  void never_arrives() override;

  DatabaseServer& server;
  impl::Statement statement;
  Shared<Connection> connection;
  impl::Result result;
  bool has_waited = false;
  bool stale = false;  // A lagging replica answered it.
};

// Puts the SQL engine on the network: sessions, waits, time-outs and service time.
class DatabaseServer : private sql::AccessListener, private sql::OrderChooser {
 public:
  DatabaseServer(Context& context, Network& network, sql::Engine& engine, const impl::Needs& needs);
  ~DatabaseServer() override;

  void receive(SqlCall& call);
  void statement_lost(Connection& connection);
  // The client is gone. A statement that it sent still runs. Unless the server has `noticed`, an
  // open transaction keeps its locks until it times out.
  void drop(Connection& connection, bool noticed);

  bool in_transaction(const Connection& connection) const;
  std::uint64_t state_hash() const;

 private:
  void accessed(std::uint64_t resource, bool written) override;
  bool goes_backwards(sql::SessionId session) override;
  void end_sessions();

  void carry_on(const Shared<Connection>& connection, SqlCall& call,
                std::optional<impl::Result> result);
  void finish(Connection& connection, SqlCall& call, impl::Result result);
  void close_if_dropped(Connection& connection);
  void close(Connection& connection);
  void wake_waiters();
  void set_alarm(const Shared<Connection>& connection);
  void on_alarm(const Shared<Connection>& connection);
  Duration take_a_core();

  Context& context_;
  Network& network_;
  sql::Engine& engine_;
  Replicas replicas_;
  StatementNotes notes_;
  const SqlCall* running_ = nullptr;  // The call that the engine is working on.
  std::vector<Shared<Connection>> by_session_;
  std::vector<Duration> core_free_at_;
  bool beginning_ = false;
};

}  // namespace lastseat::sim
