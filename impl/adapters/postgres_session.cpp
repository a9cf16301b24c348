#include "impl/adapters/postgres_session.hpp"

#include <array>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <openssl/ssl.h>

#include "impl/adapters/postgres_values.hpp"
#include "impl/http/http_client.hpp"
#include "impl/ports/patience.hpp"

namespace lastseat::impl::live {

namespace asio = boost::asio;

namespace {

using PostgresResult = std::unique_ptr<PGresult, PostgresCloser>;

constexpr std::string_view read_only_transaction = "25006";

// Far beyond the lock time-out: a server that is silent for this long is gone.

constexpr std::chrono::seconds connect_patience(5);

// libpq may leave part of a TLS record unread, and the socket says nothing of that.
bool has_decrypted_input(PGconn* connection) {
  const auto* const tls = static_cast<const SSL*>(PQsslStruct(connection, "OpenSSL"));
  return tls != nullptr && SSL_pending(tls) > 0;
}

std::int64_t in_milliseconds(Duration span) { return span / std::chrono::milliseconds(1); }

}  // namespace

PostgresConnection connect_to_postgres(const std::string& url) {
  // What comes before dbname is a default, which the URL may override.
  const std::array keys{"connect_timeout",      "fallback_application_name",
                        "target_session_attrs", "dbname",
                        "client_encoding",      static_cast<const char*>(nullptr)};
  const std::string seconds = std::to_string(connect_patience.count());
  const std::array<const char*, keys.size()> values{
      seconds.c_str(), "lastseat-server", "read-write", url.c_str(), "UTF8", nullptr};
  PostgresConnection connection(PQconnectdbParams(keys.data(), values.data(), 1));
  if (PQstatus(connection.get()) == CONNECTION_OK && PQsetnonblocking(connection.get(), 1) == 0) {
    PQsetNoticeProcessor(connection.get(), [](void*, const char*) {}, nullptr);
    return connection;
  }
  const std::string_view cause = PQerrorMessage(connection.get());
  throw Unavailable(std::string(cause.substr(0, cause.find('\n'))));
}

// libpq closes its socket when it pleases, so the loop watches a duplicate.
PostgresSession::PostgresSession(EventLoop& loop, PostgresConnection connection)
    : connection_(std::move(connection)), socket_(loop, dup(PQsocket(connection_.get()))) {}

Task<void> PostgresSession::set_up() {
  deadline_ = std::chrono::steady_clock::now() + connect_patience;
  const std::string settings = fmt::format(
      "SET lock_timeout = {}; SET idle_in_transaction_session_timeout = {}; "
      "SET default_transaction_isolation = 'read committed'; SET TIME ZONE 'UTC'",
      in_milliseconds(Database::lock_timeout),
      in_milliseconds(Database::idle_in_transaction_timeout));
  const Result set = co_await outcome(PQsendQuery(connection_.get(), settings.c_str()));
  if (set.failure) throw Unavailable(set.failure->message);
}

Task<Result> PostgresSession::execute(const Statement& statement) {
  if (!is_usable()) co_return lost();
  deadline_ = std::chrono::steady_clock::now() + database_patience;
  const PostgresParameters parameters(statement.parameters);
  const auto key = std::pair(statement.sql.hash(), parameters.types());
  auto prepared = prepared_.find(key);
  if (prepared == prepared_.end()) {
    const std::string name = "s" + std::to_string(prepared_.size());
    const std::string text(statement.sql.text());
    Result parsed = co_await outcome(PQsendPrepare(connection_.get(), name.c_str(), text.c_str(),
                                                   parameters.count(), parameters.types().data()));
    if (parsed.failure) co_return parsed;
    prepared = prepared_.emplace(key, name).first;
  }
  constexpr int binary = 1;
  co_return co_await outcome(PQsendQueryPrepared(connection_.get(), prepared->second.c_str(),
                                                 parameters.count(), parameters.texts(), nullptr,
                                                 nullptr, binary));
}

Task<Result> PostgresSession::outcome(int sent) {
  PGconn* const connection = connection_.get();
  if (sent == 0) co_return lost();
  while (const int unsent = PQflush(connection)) {
    if (unsent < 0) co_return lost();
    const bool writable = co_await wait(asio::posix::descriptor_base::wait_write);
    if (!writable) co_return lost();
  }
  PostgresResult first;  // That has rows or an error.
  while (true) {
    while (PQisBusy(connection) != 0) {
      bool readable = has_decrypted_input(connection);
      if (!readable) readable = co_await wait(asio::posix::descriptor_base::wait_read);
      if (!readable || PQconsumeInput(connection) == 0) co_return lost();
    }
    PostgresResult next(PQgetResult(connection));
    if (!next) break;
    if (!first || PQresultStatus(first.get()) == PGRES_COMMAND_OK) first = std::move(next);
  }
  Result result = read_postgres_result(first.get());
  // After a failover this is no longer the primary, and only a new connection can find that.
  if (result.failed_with(read_only_transaction)) lost_ = true;
  co_return result;
}

Task<bool> PostgresSession::wait(asio::posix::descriptor_base::wait_type what) {
  boost::system::error_code error;
  co_await socket_.async_wait(what, asio::redirect_error(asio::use_awaitable, error));
  co_return !error;
}

Result PostgresSession::lost() {
  lost_ = true;
  const std::string_view cause = PQerrorMessage(connection_.get());
  return {.failure = SqlFailure{std::string(sqlstate::connection_failure),
                                cause.empty() ? "no answer in time"
                                              : std::string(cause.substr(0, cause.find('\n')))}};
}

bool PostgresSession::is_usable() const {
  const PGTransactionStatusType status = PQtransactionStatus(connection_.get());
  return !lost_ && status != PQTRANS_ACTIVE && status != PQTRANS_UNKNOWN;
}

bool PostgresSession::is_alive() const {
  return is_usable() && !has_hung_up(PQsocket(connection_.get()));
}

void PostgresSession::enforce_deadline(std::chrono::steady_clock::time_point now) {
  boost::system::error_code ignored;
  if (now >= deadline_) socket_.cancel(ignored);  // NOLINT(bugprone-unused-return-value)
}

}  // namespace lastseat::impl::live
