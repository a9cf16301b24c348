#include "tests/mutation/mutating_ports.hpp"

#include <algorithm>
#include <set>

#include "traces/event.hpp"

namespace lastseat::mutation {

using impl::Statement;
using impl::Task;

class Mutator::Wrapped final : public impl::Database, public impl::Provider, public impl::Mailer {
 public:
  Wrapped(Mutator& mutator, impl::Ports& real)
      : ports{real.runtime, *this, real.redis, real.broker, *this, *this, real.on_call},
        mutator_(mutator),
        real_(real) {}

  std::size_t queue_length() override { return real_.database.queue_length(); }

  void release(impl::Lease lease, bool abandoned) noexcept override {
    locking_.erase(lease);
    real_.database.release(lease, abandoned);
  }

  Task<impl::Result> execute(impl::Lease* lease, Statement statement) override {
    const impl::Sql original = statement.sql;
    const auto [entry, is_new] = mutator_.statements.try_emplace(original.hash());
    Use& use = entry->second;
    if (is_new) use = {std::string(original.text()), original.site()};
    if (lease != nullptr) {
      use.in_transaction = true;
      use.follows_a_lock |= locking_.contains(*lease);
      if (writes_or_locks(original.text())) locking_.insert(*lease);
      if (mutator_.has(Mutant::Kind::transaction, original.hash())) {
        Statement commit(Statement::OnFailure::raise, "COMMIT");
        co_await real_.database.execute(lease, std::move(commit));
        Statement begin(Statement::OnFailure::raise, "BEGIN");
        co_await real_.database.execute(lease, std::move(begin));
      }
    }
    statement.sql = mutator_.rewrite(original);
    impl::Result result = co_await real_.database.execute(lease, std::move(statement));
    if (result.affected == 0 && !result.failure) {
      use.has_changed_nothing = true;
      if (mutator_.has(Mutant::Kind::row_count, original.hash())) result.affected = 1;
    }
    co_return result;
  }

  Task<impl::ProviderReply> call(impl::ProviderCall call, impl::Site site) override {
    if (!call.idempotency_key.empty()) mutator_.keyed_calls.emplace(call.operation, site);
    if (mutator_.has(Mutant::Kind::idempotency_key, static_cast<std::uint64_t>(call.operation))) {
      call.idempotency_key.clear();
    }
    for (const WrongAnswer* wrong : mutator_.answers_) {
      if (wrong->on_call) wrong->on_call(call);
    }
    return real_.provider.call(std::move(call), site);
  }

  Task<void> send(impl::Ticket ticket, impl::Site site) override {
    for (const WrongAnswer* wrong : mutator_.answers_) {
      if (wrong->on_mail) wrong->on_mail(ticket);
    }
    return real_.mailer.send(std::move(ticket), site);
  }

  impl::Ports ports;

 private:
  Mutator& mutator_;
  impl::Ports& real_;
  std::set<impl::Lease> locking_;
};

bool writes_or_locks(std::string_view sql) {
  return sql.starts_with("UPDATE") || sql.starts_with("INSERT") || sql.starts_with("DELETE") ||
         sql.find(" FOR ") != std::string_view::npos ||
         sql.find("pg_advisory") != std::string_view::npos;
}

Mutator::Mutator(Mutants mutants) : mutants_(std::move(mutants)) {
  for (const Mutant* mutant : mutants_) {
    if (mutant->kind == Mutant::Kind::answer)
      answers_.push_back(&wrong_answers().at(mutant->target));
  }
}

Task<impl::Response> Mutator::handle(const impl::Service& service, impl::Ports& ports,
                                     impl::Request request) {
  for (const WrongAnswer* wrong : answers_) {
    const int status = wrong->on_request ? wrong->on_request(request) : 0;
    if (status != 0) co_return impl::Response{.status = status};
  }
  impl::Response response = co_await service.handle(ports, request);
  for (const WrongAnswer* wrong : answers_) {
    if (wrong->on_response) wrong->on_response(request, response);
  }
  co_return response;
}

impl::Sql Mutator::migration(const impl::Sql& statement) {
  statements[statement.hash()] = {std::string(statement.text()), statement.site()};
  return rewrite(statement);
}

std::shared_ptr<impl::Ports> Mutator::wrap(impl::Ports& real) {
  const auto wrapped = std::make_shared<Wrapped>(*this, real);
  return {wrapped, &wrapped->ports};
}

bool Mutator::has(Mutant::Kind kind, std::uint64_t target) const {
  return std::ranges::any_of(mutants_, [&](const Mutant* mutant) {
    return mutant->kind == kind && mutant->target == target;
  });
}

impl::Sql Mutator::rewrite(const impl::Sql& statement) {
  auto found = rewritten_.find(statement.hash());
  if (found == rewritten_.end()) {
    const std::string_view text = traces::keep(mutate(statement.text(), mutants_));
    found = rewritten_.emplace(statement.hash(), impl::Sql::from_text(text)).first;
  }
  return found->second.at(statement.site());
}

}  // namespace lastseat::mutation
