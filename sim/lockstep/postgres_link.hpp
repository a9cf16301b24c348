#pragma once

#include "sim/lockstep/postgres_server.hpp"

namespace lastseat::sim::lockstep {

// One of the service's connections to PostgreSQL, and the events of its statements.
class PostgresLink final : public Link {
 public:
  PostgresLink(Context& context, Endpoint& endpoint, Socket socket, PostgresServer& server);

  // Reads what the backend has said. Returns whether the statement under way has ended, or the
  // connection.
  bool listen();
  // Records and answers a statement that has ended.
  void finish();
  // Passes on what an idle backend has said.
  void pass_news();

  pid_t backend() const { return session_.backend; }
  bool in_transaction() const { return session_.in_transaction; }
  bool holds_locks() const override { return locking_; }

 private:
  std::optional<Call> take_call() override;
  void serve() override;
  void hang_up() override;
  Duration service_time() const override { return context_.scenario.cluster.statement_time; }
  void record(Kind kind, const Statement& statement);
  std::shared_ptr<const traces::Detail> describe(const Statement& statement) const;

  PostgresServer& server_;
  Socket upstream_;
  PostgresSession session_;
  std::string said_;
  bool awaited_ = false;
  // Of the transaction.
  std::uint64_t lease_ = 0;
  bool begin_untold_ = false;
  bool locking_ = false;
  std::optional<bool> locking_at_savepoint_;  // At its first.
  bool wrote_ = false;
};

}  // namespace lastseat::sim::lockstep
