#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <libpq-fe.h>

#include "impl/http/event_loop.hpp"
#include "impl/ports/database.hpp"

namespace lastseat::impl::live {

struct PostgresCloser {
  void operator()(PGconn* connection) const { PQfinish(connection); }
  void operator()(PGresult* result) const { PQclear(result); }
};

using PostgresConnection = std::unique_ptr<PGconn, PostgresCloser>;

// Connects to a server that takes writes. Blocks, so it belongs on a worker: only libpq's blocking
// call times out each of several hosts. Throws Unavailable.
PostgresConnection connect_to_postgres(const std::string& url);

// One connection, driven by the event loop. Each distinct statement is prepared once.
class PostgresSession {
 public:
  PostgresSession(EventLoop& loop, PostgresConnection connection);

  // Must come first. Throws Unavailable.
  Task<void> set_up();
  // A lost or silent connection is a failure with SQLSTATE 08006.
  Task<Result> execute(const Statement& statement);

  // False once the connection is lost or read-only, or was left in the middle of a statement.
  bool is_usable() const;
  bool in_transaction() const { return PQtransactionStatus(connection_.get()) != PQTRANS_IDLE; }
  // Also asks the kernel whether the server has hung up.
  bool is_alive() const;

  // Called a few times a second, so that a statement needs no timer of its own.
  void enforce_deadline(std::chrono::steady_clock::time_point now);

 private:
  Task<Result> outcome(int sent);
  Task<bool> wait(boost::asio::posix::descriptor_base::wait_type what);
  Result lost();

  PostgresConnection connection_;
  boost::asio::posix::stream_descriptor socket_;
  std::map<std::pair<std::uint64_t, std::vector<Oid>>, std::string> prepared_;
  std::chrono::steady_clock::time_point deadline_;
  bool lost_ = false;
};

}  // namespace lastseat::impl::live
