#include <algorithm>
#include <iterator>
#include <limits>

#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/sqlite_host.hpp"

namespace lastseat::sim::sql {

SqlError serialization_failure(LockResult outcome) {
  return {"40001", outcome == LockResult::deleted
                       ? "could not serialize access due to concurrent delete"
                       : "could not serialize access due to concurrent update"};
}

Execution::Execution(ExecutorContext& context, Session& session, const Plan& plan,
                     std::span<const Value> parameters, std::vector<PendingCheck>& checks,
                     View view)
    : context_(context),
      database_(context.database),
      session_(session),
      plan_(plan),
      parameters_(parameters),
      checks_(checks),
      view_(view),
      snapshot_{&session,
                session.repeatable_read && view == View::usual ? *session.first_snapshot
                                                               : database_.commits,
                ++session.command},
      locks_(database_, session, snapshot_.command),
      current_(plan.statement.source_count) {
  session.readers.push_back({snapshot_, &plan.tables});
  if (!plan.tables.empty()) session.used_tables = true;
}

Execution::~Execution() { session_.readers.pop_back(); }

void Execution::spend() {
  if (context_.budget == 0) throw UnsupportedSql("SQL that handles this many rows", 0);
  --context_.budget;
}

Task<Done> Execution::run(impl::Result& result) {
  const Query& query = *plan_.statement.query;
  result.column_count = query.types.size();
  Cells row;
  Stream rows = produce(query, row);
  while (co_await rows) {
    if (++result.affected == 1) {
      result.cells.swap(row);
    } else {
      std::ranges::move(row, std::back_inserter(result.cells));
    }
  }
  const std::vector<const Query*>& writing = plan_.statement.writing_with;
  for (std::size_t at = writing.size(); at-- > 0;) co_await fill(*writing[at], never);
  co_return Done{};
}

Stream Execution::produce(const Query& query, Cells& row) {
  if (query.writes()) return modify(query, row);
  if (query.combines_rows()) return combined(query, row);
  if (query.kind == Query::Kind::values) return listed(query, row);
  return query.kind == Query::Kind::series ? series(query, row) : select(query, row);
}

// As in PostgreSQL: sort, compute the columns, lock, and only then count towards LIMIT.
Stream Execution::select(const Query& query, Cells& row) {
  const auto count = [&](const Expr* given, std::int64_t otherwise) {
    const Value value = given ? evaluate(*given) : Value();
    return is_null(value) ? otherwise : pgsql::number_in(value);
  };
  std::int64_t to_skip = count(query.skip, 0);
  std::int64_t wanted = count(query.limit, std::numeric_limits<std::int64_t>::max());
  const bool sorts = !query.order.empty() && !plan_.blocks[query.id].path.ordered;
  const bool locks = query.locks();
  Stream source = sorts ? sorted_matches(query) : matches_to_lock(query);
  while (wanted > 0) {
    bool found = co_await source;
    if (!found) break;
    co_await project(query.targets, row);
    if (locks) found = co_await lock_rows(query, row);
    if (!found || to_skip-- > 0) continue;
    --wanted;
    co_yield true;
  }
  co_return false;
}

Stream Execution::combined(const Query& query, Cells& row) {
  const auto width = static_cast<std::ptrdiff_t>(query.types.size());
  co_await fill_inputs(query);
  Cells cells = context_.sqlite.run(*this, plan_.blocks[query.id], query.types);
  for (auto cell = cells.begin(); cell != cells.end(); cell += width) {
    row.assign(std::move_iterator(cell), std::move_iterator(cell + width));
    co_yield true;
  }
  co_return false;
}

Stream Execution::listed(const Query& query, Cells& row) {
  const std::vector<Exprs>& rows = query.rows;
  for (const Exprs& values : rows) {
    co_await project(values, row);
    co_yield true;
  }
  co_return false;
}

Stream Execution::series(const Query& query, Cells& row) {
  Cells bounds;
  co_await project(query.rows[0], bounds);
  if (std::ranges::any_of(bounds, is_null)) co_return false;
  const std::int64_t stop = pgsql::number_in(bounds[1]);
  const std::int64_t step = pgsql::number_in(bounds[2]);
  if (step == 0) throw SqlError("22023", "step size cannot equal zero");
  for (std::int64_t next = pgsql::number_in(bounds[0]); step > 0 ? next <= stop : next >= stop;) {
    spend();
    row.assign(1, pgsql::from_number(next, query.types[0]));
    co_yield true;
    if (__builtin_add_overflow(next, step, &next)) break;
  }
  co_return false;
}

Execution::Relation& Execution::relation(const Query& query) {
  relations_.resize(plan_.blocks.size());
  return relations_[query.id];
}

// Says whether the query has that many rows.
Task<bool> Execution::fill(const Query& query, std::size_t count) {
  const Relation& known = relation(query);
  if (known.finished || known.rows.size() >= count) return Task<bool>(known.rows.size() >= count);
  return fill_further(query, count);
}

Task<bool> Execution::fill_further(const Query& query, std::size_t count) {
  Relation& known = relation(query);
  if (!std::exchange(known.started, true)) known.producer = produce(query, known.next);
  while (known.rows.size() < count && !known.finished) {
    const bool found = co_await known.producer;
    known.finished = !found;
    if (found) known.rows.push_back(std::exchange(known.next, {}));
  }
  co_return known.rows.size() >= count;
}

const Value* Execution::row_of(const Query& query, std::size_t number) {
  return fill(query, number + 1).now() ? relation(query).rows[number].data() : nullptr;
}

Task<Done> Execution::fill_inputs(const Query& query) {
  const Block& block = plan_.blocks[query.id];
  for (const Source& source : query.from) {
    if (source.query && source.query->correlated) relation(*source.query) = {};
  }
  for (const Query* input : block.inputs) co_await fill(*input, never);
  co_return Done{};
}

// Says whether the current rows, once locked, are still wanted. If not they stay locked.
Task<bool> Execution::lock_rows(const Query& query, Cells& row) {
  boost::container::small_vector<Current, 4> before;
  for (const Source& source : query.from) before.push_back(current_[source.id]);
  bool moved = false;
  for (const pgsql::SourceLock& wanted : query.row_locks) {
    Version* version = current_[wanted.source].version;
    Task<LockResult> attempt = session_.repeatable_read
                                   ? locks_.lock(*version, wanted.lock, true)
                                   : locks_.lock_latest(version, wanted.lock, true);
    const LockResult outcome = co_await attempt;
    if (session_.repeatable_read &&
        (outcome == LockResult::updated || outcome == LockResult::deleted)) {
      throw serialization_failure();
    }
    if (outcome != LockResult::taken) co_return false;
    moved = moved || version != current_[wanted.source].version;
    set_row(wanted.source, version);
  }
  if (!moved) co_return true;
  const std::span<const Current> old_rows(before.data(), before.size());
  const bool wanted = co_await still_matches(query, old_rows);
  if (wanted) co_await project(query.targets, row);
  co_return wanted;
}

// PostgreSQL's EvalPlanQual: the conditions again, on new versions of the locked rows and the
// same rows of all else.
Task<bool> Execution::still_matches(const Query& query, std::span<const Current> before) {
  const auto tested_by_in = [&] {
    Cells values;
    for (const Expr* condition : query.where) {
      if (condition->kind != Expr::Kind::in_query) continue;
      for (const Expr* part : condition->arguments) values.push_back(evaluate(*part));
    }
    return values;
  };
  // PostgreSQL runs IN as a join, so the row must still match the same row of the subquery.
  const Cells tested_now = tested_by_in();
  const auto current = current_;
  for (std::size_t at = 0; at < before.size(); ++at) current_[query.from[at].id] = before[at];
  const bool tied = tested_by_in() == tested_now;
  for (const Source& source : query.from) current_[source.id] = current[source.id];
  if (!tied) co_return false;
  for (const Source& source : query.from) {
    if (!std::ranges::all_of(source.on, [&](const Expr* part) { return holds(*part); })) {
      set_row(source.id, nullptr);
    }
  }
  co_return co_await passes(plan_.blocks[query.id]);
}

}  // namespace lastseat::sim::sql
