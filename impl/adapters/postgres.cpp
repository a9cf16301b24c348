#include <optional>
#include <stdexcept>
#include <vector>

#include "impl/adapters/databases.hpp"
#include "impl/adapters/gate.hpp"
#include "impl/adapters/outage.hpp"
#include "impl/adapters/postgres_session.hpp"
#include "impl/adapters/worker.hpp"

namespace lastseat::impl::live {

namespace {

// A lease is a slot's index plus one.
class PostgresPool final : public Database {
 public:
  PostgresPool(EventLoop& loop, std::string url, std::size_t size,
               std::unique_ptr<Database> replica)
      : loop_(loop), url_(std::move(url)), replica_(std::move(replica)), gate_(size), slots_(size) {
    for (std::size_t slot = size; slot > 0; --slot) free_.push_back(Lease{slot});
    loop_.spawn(enforce_deadlines());
  }

  std::size_t queue_length() override { return gate_.waiting(); }

  Task<Result> execute(Lease* lease, Statement statement) override {
    if (statement.for_replica && replica_)
      co_return co_await replica_->execute(nullptr, std::move(statement));
    BorrowedLease borrowed{*this};
    Lease& held = lease != nullptr ? *lease : borrowed.lease;
    if (held == Lease{}) co_await acquire(held);
    Result result = co_await slot(held)->execute(statement);
    if (!slot(held)->is_usable() && result.failure) throw outage_.down(result.failure->message);
    log_and_throw_if_failed(result, statement);
    co_return result;
  }

  void release(Lease lease, bool /*abandoned*/) noexcept override {
    std::optional<PostgresSession>& session = slot(lease);
    if (loop_.ending().stop_requested()) return;
    if (session && !session->is_usable()) session.reset();
    if (session && session->in_transaction()) {
      loop_.spawn(roll_back(lease));
      return;
    }
    free_.push_back(lease);
    gate_.leave();
  }

 private:
  std::optional<PostgresSession>& slot(Lease lease) {
    return slots_[static_cast<std::size_t>(lease) - 1];
  }

  // The lease is stored before anything can throw, so that its owner gives it back.
  Task<void> acquire(Lease& lease) {
    const bool entered = co_await gate_.enter(connection_patience);
    if (!entered) throw Unavailable("PostgreSQL: no connection came free");
    lease = free_.back();
    free_.pop_back();
    std::optional<PostgresSession>& session = slot(lease);
    if (session && session->is_alive()) co_return;

    session.reset();
    try {
      PostgresConnection connection;
      // A thread for each, so that a silent server holds up no other attempt.
      Worker connector(loop_);
      co_await connector.run([&] { connection = connect_to_postgres(url_); });
      co_await session.emplace(loop_, std::move(connection)).set_up();
    } catch (const Unavailable& failure) {
      session.reset();
      throw outage_.down(failure.what());
    }
    outage_.up();
  }

  Task<void> roll_back(Lease lease) {
    const Statement statement(Statement::OnFailure::report, Sql("ROLLBACK"));
    const Result result = co_await slot(lease)->execute(statement);
    if (result.failure) slot(lease).reset();
    release(lease, false);
  }

  Task<void> enforce_deadlines() {
    while (true) {
      co_await sleep_for(std::chrono::milliseconds(500));
      for (std::optional<PostgresSession>& session : slots_) {
        if (session) session->enforce_deadline(std::chrono::steady_clock::now());
      }
    }
  }

  EventLoop& loop_;
  const std::string url_;
  std::unique_ptr<Database> replica_;
  OutageLog outage_{"PostgreSQL"};
  Gate gate_;
  std::vector<std::optional<PostgresSession>> slots_;
  std::vector<Lease> free_;  // The last used comes first, so a quiet server keeps few connections.
};

}  // namespace

std::unique_ptr<Database> open_postgres(EventLoop& loop, const std::string& url,
                                        std::size_t pool_size, std::unique_ptr<Database> replica) {
  // libpq's own message would quote the URL, password and all.
  PQconninfoOption* const options = PQconninfoParse(url.c_str(), nullptr);
  if (options == nullptr) throw std::invalid_argument("the PostgreSQL URL is malformed");
  PQconninfoFree(options);
  return std::make_unique<PostgresPool>(loop, url, pool_size, std::move(replica));
}

}  // namespace lastseat::impl::live
