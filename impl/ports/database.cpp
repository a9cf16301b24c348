#include "impl/ports/database.hpp"

namespace lastseat::impl {

void throw_if_failed(const Result& result, Statement::OnFailure on_failure) {
  if (!result.failure) return;
  const std::string& state = result.failure->sqlstate;
  if (state.starts_with("08") || state.starts_with("57P0") ||
      state == sqlstate::idle_in_transaction_timeout) {
    throw Unavailable("database: " + result.failure->message);
  }
  if (on_failure == Statement::OnFailure::raise) throw SqlError(*result.failure);
}

Task<Transaction> Database::begin(Site site) { return begin_with(Sql("BEGIN").at(site)); }

Task<Transaction> Database::begin_with(Sql opening) {
  Transaction transaction(*this);
  Statement statement(Statement::OnFailure::raise, opening);
  co_await execute(&transaction.lease_, std::move(statement));
  co_return transaction;
}

Task<void> Transaction::commit(Site site) {
  Statement statement(Statement::OnFailure::raise, Sql("COMMIT").at(site));
  co_await execute(std::move(statement));
  database_->release(std::exchange(lease_, {}), false);
}

void Transaction::abandon() noexcept {
  if (lease_ != Lease{}) database_->release(std::exchange(lease_, {}), true);
}

Task<Result> Transaction::execute(Statement statement) {
  if (lease_ == Lease{}) throw std::logic_error("a statement was run on a finished transaction");
  return database_->execute(&lease_, std::move(statement));
}

}  // namespace lastseat::impl
