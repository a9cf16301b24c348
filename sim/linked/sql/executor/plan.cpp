#include "sim/linked/sql/executor/plan.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "impl/pgsql/sqlite/translator.hpp"
#include "sim/linked/sql/executor/sqlite_host.hpp"

namespace lastseat::sim::sql {
namespace {

// Orders a join's nested loops greedily: next is the source with the best access path so far.
std::vector<JoinLoop> order_loops(const Database& database, const Query& query) {
  std::vector<const Source*> remaining;
  std::vector<std::size_t> unread;
  for (const Source& source : query.from) {
    remaining.push_back(&source);
    unread.push_back(source.id);
  }
  Exprs untested = query.where;
  const auto reads_unread = [&](const Expr* condition) {
    return std::ranges::any_of(unread, [&](auto id) { return reads_source(*condition, id); });
  };
  std::vector<JoinLoop> loops;
  while (!remaining.empty()) {
    JoinLoop best{};
    for (const Source* source : remaining) {
      if (source->left_joined && best.source) break;
      JoinLoop loop{source, {.merit = 5}};
      if (source->table) loop.path = choose_path(database, {query, *source, unread});
      if (!best.source || loop.path.merit > best.path.merit) best = std::move(loop);
      if (source->left_joined) break;
    }
    std::erase(remaining, best.source);
    std::erase(unread, best.source->id);
    std::ranges::remove_copy_if(untested, std::back_inserter(best.conditions), reads_unread);
    std::erase_if(untested, std::not_fn(reads_unread));
    loops.push_back(std::move(best));
  }
  return loops;
}

// Its conditions cannot fail, wait or have effects, so it does not matter when they are tested.
bool is_simple_join(const Query& query) {
  const auto is_simple = [](const Expr* condition) {
    return !contains(*condition, [](const Expr& part) {
      return part.query || (part.kind == Expr::Kind::call && !is_comparison(part.function));
    });
  };
  return query.from.size() > 1 && !query.combines_rows() &&
         std::ranges::all_of(query.where, is_simple) &&
         std::ranges::all_of(query.from, [&](const Source& source) {
           return source.table && std::ranges::all_of(source.on, is_simple);
         });
}

// Writes one block for SQLite, with every source as a call of the virtual table. Only subqueries
// that depend on the block's rows are written out; the others are the engine's to run, once.
class BlockTranslator : public pgsql::Translator {
 public:
  BlockTranslator(const Database& database, Plan& plan, const Query& query)
      : database_(database), plan_(plan), query_(query), block_(plan.blocks[query.id]) {}

  std::string text() {
    if (query_.combines_rows()) return select(query_);
    std::string rows;
    for (const Source& source : query_.from)
      rows += (rows.empty() ? "" : ", ") + alias(source.id) + ".rowid";
    const std::string sources = from(query_).text;
    return "SELECT " + rows + sources + where(query_);
  }

 private:
  FromClause from(const Query& query) override {
    for (const Source& source : query.from) own_sources_.insert(source.id);
    FromClause clause;
    for (const JoinLoop& loop : order_loops(database_, query)) {
      const Source& source = *loop.source;
      clause.ordered = loop.path.ordered;
      const bool inlined =
          source.query && source.query->correlated && (&query != &query_ || query.combines_rows());
      join(clause.text, source,
           inlined ? "(" + subquery(*source.query) + ")" : rows_of({loop.path, source.query}),
           " CROSS JOIN ");
    }
    return clause;
  }

  std::string rows_of(const VirtualScan& scan) {
    if (scan.query && scan.query->waits) block_.inputs.push_back(scan.query);
    plan_.scans.push_back(scan);
    const std::string text = "engine_rows(" + std::to_string(plan_.scans.size() - 1);
    return text + (scan.path.keys.empty() ? "" : ", " + list(scan.path.keys)) + ")";
  }

  std::string subquery(const Query& query) override {
    if (query.correlated && query.waits) {
      throw UnsupportedSql("a correlated subquery that locks, in a join or aggregate,",
                           query.offset);
    }
    if (query.correlated) return select(query);
    std::string columns = "c0";
    for (std::size_t at = 1; at < query.types.size(); ++at) columns += ", c" + std::to_string(at);
    return "SELECT " + columns + " FROM " + rows_of({.query = &query});
  }

  std::string reference(const Expr& expr) override {
    if (expr.kind == Expr::Kind::column && own_sources_.contains(expr.source)) {
      return alias(expr.source) + ".c" + std::to_string(expr.index);
    }
    // SQLite matches a grouped expression by its text, so equal values share a number.
    const auto known =
        std::ranges::find_if(block_.bindings, [&](auto* other) { return same(*other, expr); });
    const auto position = known - block_.bindings.begin();
    if (known == block_.bindings.end()) block_.bindings.push_back(&expr);
    return "?" + std::to_string(position + 1);
  }

  std::string call(const Expr& expr) override {
    if (may_wait(expr.function)) {
      throw UnsupportedSql("a function that waits, in a join's condition or an aggregate,",
                           expr.offset);
    }
    return Translator::call(expr);
  }

  const Database& database_;
  Plan& plan_;
  const Query& query_;
  Block& block_;
  std::set<std::size_t> own_sources_;
};

// PostgreSQL tests cheap conditions first, and among equals leaves equalities to the last.
std::pair<int, bool> cost_of(const Expr* condition) {
  int cost = 0;
  contains(*condition, [&](const Expr& part) {
    const bool free = part.calls(Function::is_null) || part.calls(Function::logical_not);
    if (part.kind == Expr::Kind::call && !free) ++cost;
    if (part.query && part.query->correlated) cost += 1000;
    return false;
  });
  return {cost, condition->calls(Function::equal)};
}

bool locks_in_any_order(const Query& query, const Block& block) {
  const auto waits = [](const pgsql::SourceLock& each) {
    return each.lock.policy == WaitPolicy::wait;
  };
  const auto is_table = [](const Source& source) { return source.table != nullptr; };
  const bool limited_to_one = query.limit && query.limit->value == Value(std::int64_t{1});
  return (query.kind > Query::Kind::insert || std::ranges::any_of(query.row_locks, waits)) &&
         std::ranges::any_of(query.from, is_table) && query.order.empty() && !limited_to_one &&
         !block.conditions_wait && !(block.path.unique && !block.path.among);
}

class Planner {
 public:
  Planner(const Database& database, SqliteHost& host, Plan& plan)
      : database_(database), host_(host), plan_(plan) {}

  void add(const Query& query) {
    if (!planned_.insert(query.id).second) return;
    Block& block = plan_.blocks[query.id];
    const std::size_t earlier_scans = plan_.scans.size();
    if (is_simple_join(query)) {
      block.loops = order_loops(database_, query);
    } else if (query.combines_rows() || query.from.size() > 1) {
      block.sqlite = host_.prepare(BlockTranslator(database_, plan_, query).text(), query.offset);
    } else if (!query.from.empty() && query.from[0].table) {
      block.path = choose_path(database_, {query, query.from[0], {&query.from[0].id, 1}, true});
    }
    block.conditions = query.where;
    std::ranges::sort(block.conditions, {}, [&](const Expr* condition) {
      return std::pair(cost_of(condition), std::ranges::find(query.where, condition));
    });
    block.conditions_wait = std::ranges::any_of(query.where, &Expr::waits);
    block.locks_in_any_order = locks_in_any_order(query, block);
    const std::size_t scans = plan_.scans.size();
    for (std::size_t at = earlier_scans; at < scans; ++at) {
      if (const Query* input = plan_.scans[at].query) add(*input);
    }
    // Testing a row again after a wait needs the subqueries of a join's conditions as well.
    if (!query.combines_rows()) for_each_subquery(query, [&](const Query& inner) { add(inner); });
  }

 private:
  const Database& database_;
  SqliteHost& host_;
  Plan& plan_;
  std::set<std::size_t> planned_;
};

}  // namespace

std::unique_ptr<const Plan> make_plan(const Database& database, SqliteHost& host,
                                      const pgsql::ParsedSql& parsed_sql, std::size_t index,
                                      std::vector<pgsql::Type> parameters) {
  auto plan = std::make_unique<Plan>();
  plan->statement = parsed_sql.bind(index, database.catalog, parameters);
  plan->parameters = std::move(parameters);
  const pgsql::Statement& statement = plan->statement;
  if (!statement.query) return plan;
  plan->blocks.resize(statement.arena->queries.size());
  Planner planner(database, host, *plan);
  planner.add(*statement.query);
  for (const Query* query : statement.writing_with) planner.add(*query);
  const auto note_table = [&](const Source& source) {
    if (source.table) plan->tables.push_back(&database.store(*source.table));
  };
  for (const Query& query : statement.arena->queries) {
    std::ranges::for_each(query.from, note_table);
    note_table(query.into);
  }
  return plan;
}

}  // namespace lastseat::sim::sql
