#include "sim/lockstep/postgres_link.hpp"

#include <fmt/format.h>

#include "sim/lockstep/protocol/postgres_values.hpp"
#include "traces/support/sql_reads.hpp"

namespace lastseat::sim::lockstep {
namespace {

using Effect = PreparedSql::Effect;

constexpr std::size_t most_rows_noted = 4;

}  // namespace

PostgresLink::PostgresLink(Context& context, Endpoint& endpoint, Socket socket,
                           PostgresServer& server)
    : Link(context, endpoint, std::move(socket), "the database"),
      server_(server),
      session_(context.describing ? most_rows_noted : 0) {}

std::optional<Call> PostgresLink::take_call() {
  if (!session_.take_cycle(client.input)) {
    if (session_.terminated) client.close();
    return std::nullopt;
  }
  const Cycle& cycle = session_.cycles.back();
  Call call{cycle.does_work ? Call::Manner::scheduled : Call::Manner::silent};
  for (const Statement& statement : cycle.statements) {
    server_.has_listeners_ |= statement.sql->listens;
    if (statement.sql->effect == Effect::none) continue;
    call.label = traces::mix(call.label, statement.sql->shape);
    for (const std::string& value : statement.parameters) call.arguments += value;
  }
  return call;
}

void PostgresLink::serve() {
  const Cycle& cycle = session_.cycles.front();
  if (cycle.asks_for_encryption) {
    session_.cycles.pop_front();
    return reply("N");
  }
  context_.set_clock(server_.group_);
  if (backend() == 0) upstream_ = Socket::to_path(server_.socket_path_);
  upstream_.send(cycle.bytes);
  awaited_ = true;
  const Name name = current().name;
  if (server_.run(*this)) {
    finish();
  } else {
    if (!cycle.statements.empty()) record(Kind::lock_wait, cycle.statements.back());
    server_.waiters_.push_back(std::static_pointer_cast<PostgresLink>(shared_from_this()));
  }
  server_.wake_others(name);
}

bool PostgresLink::listen() {
  try {
    while (upstream_.exchange() && upstream_.open()) server_.group_.settle();
    return session_.take_reply(upstream_.input, said_, awaited_) || !upstream_.open();
  } catch (const std::invalid_argument& what) {
    throw traces::BadInput(
        fmt::format("the service uses {}, which lockstep does not proxy", what.what()));
  }
}

void PostgresLink::finish() {
  awaited_ = false;
  const Cycle cycle = std::move(session_.cycles.front());
  session_.cycles.pop_front();
  const bool stays_open = in_transaction() && upstream_.open();
  for (const Statement& statement : cycle.statements) {
    if (statement.sql->sets_savepoint && !locking_at_savepoint_) locking_at_savepoint_ = locking_;
    if (!statement.ran || statement.sql->effect == Effect::none) continue;
    // A pool may begin and end transactions with nothing in them, so BEGIN is told with its work.
    if (statement.sql->effect == Effect::begin) {
      begin_untold_ = true;
      continue;
    }
    const bool undoes = !statement.sqlstate.empty() || statement.sql->rolls_back;
    wrote_ = (wrote_ || statement.wrote) && (stays_open || !undoes);
    locking_ = stays_open &&
               (undoes ? locking_at_savepoint_.value_or(false) : locking_ || statement.locked);
    record(Kind::statement, statement);
  }
  if (current().work) owner = current().work;
  const bool commits = !in_transaction() && wrote_;
  if (!stays_open) {
    owner = nullptr;
    lease_ = 0;
    locking_at_savepoint_.reset();
    begin_untold_ = locking_ = wrote_ = false;
  }
  if (!upstream_.open()) return drop(std::exchange(said_, {}));
  reply(std::exchange(said_, {}), commits);
}

void PostgresLink::pass_news() {
  if (awaited_ || !upstream_.open()) return;
  if (listen()) return drop(std::exchange(said_, {}));
  if (!said_.empty()) push(std::exchange(said_, {}));
}

void PostgresLink::hang_up() {
  if (owner && owner->recorded) {
    context_.record(
        {.kind = Kind::abandoned, .actor = endpoint_.actor(), .task = owner->task, .key = lease_});
  }
  context_.set_clock(server_.group_);
  upstream_.close();
  session_.in_transaction = locking_ = false;
  server_.group_.settle();
  server_.wake_others(Name{lease_} / "abandoned");
}

void PostgresLink::record(Kind kind, const Statement& statement) {
  if (std::exchange(begin_untold_, false))
    record(Kind::statement, {.sql = std::make_shared<PreparedSql>("BEGIN", nullptr)});
  std::optional<Event> told = event(kind);
  if (!told) return;
  // Which connection a pool hands out varies, so a transaction is named after its first call.
  if (lease_ == 0) lease_ = told->call;
  told->text = traces::keep(statement.sql->text);
  told->content = traces::mix(statement.sql->shape, impl::text_hash(statement.sqlstate));
  if (kind == Kind::statement) {
    told->key = lease_;
    told->locking = locking_ && statement.sql->effect != Effect::begin;
    told->quantity = statement.row_count;
    told->outcome = traces::keep(statement.sqlstate);
  }
  if (context_.describing && context_.sale != nullptr) told->detail = describe(statement);
  context_.record(std::move(*told));
}

std::shared_ptr<const traces::Detail> PostgresLink::describe(const Statement& statement) const {
  const Instant opening = context_.sale->opening();
  traces::Detail detail{.note = statement.message};
  for (const std::string& value : statement.parameters)
    detail.parameters.push_back(shown_value(value, opening));
  if (statement.sqlstate.empty()) {
    for (const std::string& notice : statement.row_changes)
      detail.changes.push_back(row_change_in(notice, opening));
    std::vector<std::string> rows;
    for (std::vector<std::string> cells : statement.rows) {
      const std::vector<PreparedSql::Column>& columns = statement.sql->columns;
      for (std::size_t at = 0; at < std::min(cells.size(), columns.size()); ++at)
        cells[at] = shown_cell(columns[at].name, columns[at].type, cells[at], opening);
      rows.push_back(fmt::format("{}", fmt::join(cells, ", ")));
    }
    if (statement.row_count > std::ssize(rows) && !rows.empty()) rows.emplace_back("...");
    detail.note = fmt::format("{}", fmt::join(rows, "; "));
  }
  const std::vector<traces::TableRead> reads = context_.views.empty()
                                                   ? std::vector<traces::TableRead>()
                                                   : traces::reads_of(statement.sql->text);
  for (const std::vector<std::string>& view : context_.views) {
    if (std::ranges::count(reads, view.at(0), &traces::TableRead::table) > 0)
      detail.base_tables.push_back(view.at(1));
  }
  return std::make_shared<traces::Detail>(std::move(detail));
}

}  // namespace lastseat::sim::lockstep
