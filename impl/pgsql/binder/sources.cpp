#include <algorithm>
#include <utility>

#include "impl/pgsql/binder/binder.hpp"

namespace lastseat::impl::pgsql {
namespace {

constexpr std::size_t max_sources = 16;

RowLock lock_asked(Node clause) {
  const std::string strength = clause["strength"].text();
  const std::string policy = clause["waitPolicy"].text();
  RowLock lock;
  if (strength == "LCS_FORKEYSHARE") lock.mode = LockMode::key_share;
  if (strength == "LCS_FORSHARE") lock.mode = LockMode::share;
  if (strength == "LCS_FORNOKEYUPDATE") lock.mode = LockMode::no_key_update;
  if (policy == "LockWaitSkip") lock.policy = WaitPolicy::skip;
  if (policy == "LockWaitError") lock.policy = WaitPolicy::fail;
  return lock;
}

}  // namespace

const Table& Binder::table_named(Node relation) const {
  relation.allow({"relname", "inh", "relpersistence", "alias"});
  const std::string name = relation["relname"].text();
  if (const Table* table = catalog_->find_table(name)) return *table;
  if (name.starts_with("pg_") || catalog_->has_relation(name)) relation.refuse("reading " + name);
  throw SqlError("42P01", "relation " + in_quotes(name) + " does not exist");
}

Source Binder::table_source(Node relation) {
  const Table& table = table_named(relation);
  Source source{.id = statement_.source_count++, .table = &table};
  add_range(relation["alias"], range_of(table, table.name, source.id));
  return source;
}

Range range_of(const Table& table, const std::string& name, std::size_t source) {
  Range range{.name = name, .source = source};
  for (const Column& column : table.columns) {
    range.columns.push_back(column.name);
    range.types.push_back(column.type);
  }
  return range;
}

void Binder::add_range(Node alias, Range range) {
  if (alias) range.name = alias["aliasname"].text();
  const std::vector<std::string> renamed = alias["colnames"].texts();
  if (renamed.size() > range.columns.size()) alias.refuse("an alias with too many columns");
  std::ranges::copy(renamed, range.columns.begin());
  if (std::ranges::count(scope_->ranges, range.name, &Range::name) > 0) {
    throw SqlError("42712", "table name " + in_quotes(range.name) + " specified more than once");
  }
  if (scope_->ranges.size() == max_sources) alias.refuse("a join of more than 16 tables");
  for (std::size_t at = 0; at < range.columns.size(); ++at) {
    scope_->columns.push_back({range.columns[at], column(range.source, at, range.types[at])});
  }
  scope_->ranges.push_back(std::move(range));
}

void Binder::add_query_source(const Query& query, Node alias, const std::string& name) {
  const std::size_t id = statement_.source_count++;
  scope_->query->from.push_back({.id = id, .query = &query});
  add_range(alias, {name, id, query.names, query.types});
}

void Binder::add_source(Node node) {
  if (node.type() == "JoinExpr") return add_join(node);
  if (node.type() == "RangeSubselect" || node.type() == "RangeFunction") {
    node.allow({"subquery", "functions", "alias"});
    scope_->hidden = true;
    const Query* inner = node["subquery"] ? query(node["subquery"]) : series(node);
    scope_->hidden = false;
    return add_query_source(*inner, node["alias"], "generate_series");
  }
  if (node.type() != "RangeVar") node.refuse();
  const std::string name = node["relname"].text();
  for (const Scope* scope = scope_; scope && !node["schemaname"]; scope = scope->outer) {
    for (const auto& [known, named] : scope->with) {
      if (known != name) continue;
      if (named->types.empty()) node.refuse("reading a WITH query that has no RETURNING");
      return add_query_source(*named, node["alias"], name);
    }
  }
  scope_->query->from.push_back(table_source(node));
}

// Joins become a flat list, in which a left join's table follows all that it depends on.
void Binder::add_join(Node node) {
  node.allow({"jointype", "larg", "rarg", "quals", "usingClause"});
  const std::string kind = node["jointype"].text();
  const bool outer = kind != "JOIN_INNER";
  const bool mirrored = kind == "JOIN_RIGHT";
  if (kind == "JOIN_FULL") node["rarg"].refuse("FULL JOIN");
  if (mirrored && node["usingClause"]) node["rarg"].refuse("RIGHT JOIN with USING");
  if (outer && node[mirrored ? "larg" : "rarg"].type() == "JoinExpr") {
    node["rarg"].refuse("a join on the nullable side of an outer join");
  }
  Query& query = *scope_->query;
  const auto earlier_sources = static_cast<std::ptrdiff_t>(query.from.size());
  const std::size_t first = scope_->columns.size();
  const auto earlier_ranges = static_cast<std::ptrdiff_t>(scope_->ranges.size());
  add_source(node["larg"]);
  const std::size_t middle = scope_->columns.size();
  add_source(node["rarg"]);
  Exprs conditions;
  merge_columns(node["usingClause"], first, middle, conditions);
  // ON sees only the two sides of its join.
  const std::vector<NamedColumn> columns = scope_->columns;
  const std::vector<Range> ranges = scope_->ranges;
  scope_->columns.assign(columns.begin() + static_cast<std::ptrdiff_t>(first), columns.end());
  scope_->ranges.assign(ranges.begin() + earlier_ranges, ranges.end());
  add_conditions(node["quals"], conditions);
  scope_->columns = columns;
  scope_->ranges = ranges;
  const auto left = query.from.begin() + earlier_sources;
  if (mirrored) std::rotate(left, left + 1, query.from.end());
  if (outer) query.from.back().left_joined = true;
  Exprs& home = outer ? query.from.back().on : query.where;
  home.insert(home.end(), conditions.begin(), conditions.end());
}

// Each column of USING is shown once, and before the others.
void Binder::merge_columns(Node names, std::size_t first, std::size_t middle, Exprs& conditions) {
  std::vector<NamedColumn>& columns = scope_->columns;
  for (const std::string& name : names.texts()) {
    const auto merged = columns.begin() + static_cast<std::ptrdiff_t>(first++);
    const auto right = columns.begin() + static_cast<std::ptrdiff_t>(middle);
    if (std::ranges::count(merged, right, name, &NamedColumn::name) != 1 ||
        std::ranges::count(right, columns.end(), name, &NamedColumn::name) != 1) {
      names.refuse("USING a column that is not once on each side");
    }
    const auto kept = std::ranges::find(merged, right, name, &NamedColumn::name);
    const auto dropped = std::ranges::find(right, columns.end(), name, &NamedColumn::name);
    conditions.push_back(comparison(Function::equal, kept->value, dropped->value));
    std::rotate(merged, kept, kept + 1);
    columns.erase(dropped);
  }
}

const Query* Binder::series(Node node) {
  const Node function = node["functions"] ? node["functions"].items()[0].items()[0] : node;
  const std::string name = function["funcname"] ? function["funcname"].texts().back() : "";
  if (name != "generate_series") function.refuse("the function " + name + "() in FROM");
  function.allow({"funcname", "args", "funcformat"});
  Query& query = new_query(Query::Kind::series);
  const Scope scope(scope_, &query);
  Exprs bounds = expressions(function["args"]);
  if (bounds.size() == 2) bounds.push_back(constant(1, Type::integer));
  if (bounds.size() != 3) function.refuse("generate_series() with these arguments");
  const Expr* step = bounds[2];
  const bool of_times = is_time(bounds[0]->type) || is_time(bounds[1]->type);
  if (of_times) bounds.pop_back();
  Type type = unify(bounds);
  if (type == Type::date) type = Type::timestamptz;
  if (of_times) bounds.push_back(coerce(step, Type::interval));
  if (!of_times && !is_number(type)) function.refuse("generate_series() with these arguments");
  query.rows = {bounds};
  query.names = {node["alias"] ? node["alias"]["aliasname"].text() : name};
  query.types = {type};
  return finish(query);
}

void Binder::add_locks(Node clause) {
  Query& query = *scope_->query;
  if (query.combines_rows() || query.kind != Query::Kind::select) {
    clause.refuse("a locking clause with aggregates, DISTINCT or a set operation");
  }
  const RowLock asked = lock_asked(clause);
  const bool listed = static_cast<bool>(clause["lockedRels"]);
  std::vector<std::size_t> ids;
  for (const Node& relation : clause["lockedRels"].items()) {
    const auto range = std::ranges::find(scope_->ranges, relation["relname"].text(), &Range::name);
    if (range == scope_->ranges.end()) relation.refuse("locking a table that is not in FROM");
    ids.push_back(range->source);
  }
  for (const Range& range : scope_->ranges) {
    if (!listed) ids.push_back(range.source);
  }
  for (const std::size_t id : ids) {
    const Source& source = *std::ranges::find(query.from, id, &Source::id);
    if (source.query) {
      if (!listed && (source.query->named || source.query->kind == Query::Kind::series)) continue;
      clause.refuse("a locking clause that reaches into a subquery");
    }
    if (source.left_joined) clause.refuse("locking the nullable side of an outer join");
    const auto held = std::ranges::find(query.row_locks, id, &SourceLock::source);
    if (held == query.row_locks.end()) {
      query.row_locks.push_back({id, asked});
    } else {
      held->lock = {std::max(held->lock.mode, asked.mode),
                    std::max(held->lock.policy, asked.policy)};
    }
  }
}

void Binder::add_with(Node clause) {
  clause.allow({"ctes"});
  for (const Node& item : clause["ctes"].items()) {
    item.allow({"ctename", "ctequery", "ctematerialized", "aliascolnames"});
    const std::string name = item["ctename"].text();
    Query& named = statement_.arena->queries[query(item["ctequery"])->id];
    if (named.correlated) item.refuse("a WITH query that reads an outer query's columns");
    if (named.writes() && scope_->outer) item.refuse("a write in a nested WITH");
    if (named.writes()) statement_.writing_with.push_back(&named);
    const std::vector<std::string> renamed = item["aliascolnames"].texts();
    if (renamed.size() > named.names.size()) item.refuse("a WITH query with too many column names");
    for (const auto& [known, other] : scope_->with) {
      if (known == name) item.refuse("a WITH name given twice");
    }
    std::ranges::copy(renamed, named.names.begin());
    named.named = true;
    scope_->with.emplace_back(name, &named);
  }
}

}  // namespace lastseat::impl::pgsql
