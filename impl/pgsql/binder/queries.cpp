#include <algorithm>
#include <utility>

#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

// The name that PostgreSQL gives a result column. A weak one gives way to a cast's type.
struct Heading {
  std::string name = "?column?";
  bool strong = false;
};

Heading heading_of(Node node, const Expr* bound) {
  const std::string_view type = node.type();
  if (type == "ColumnRef") return {node["fields"].texts().back(), true};
  if (type == "FuncCall") return {node["funcname"].texts().back(), true};
  if (type == "CoalesceExpr") return {"coalesce", true};
  if (type == "MinMaxExpr") return {node["op"].text() == "IS_LEAST" ? "least" : "greatest", true};
  if (type == "A_Expr" && node["kind"].text() == "AEXPR_NULLIF") return {"nullif", true};
  if (type == "SQLValueFunction") {
    return {lowered(node["op"].text().substr(std::string_view("SVFOP_").size())), true};
  }
  if (type == "SubLink" && node["subLinkType"].text() == "EXISTS_SUBLINK") return {"exists", true};
  if (type == "SubLink" && node["subLinkType"].text() == "EXPR_SUBLINK") {
    while (!bound->query && !bound->arguments.empty()) {
      bound = bound->kind == Expr::Kind::choice ? bound->arguments.back() : bound->arguments.at(0);
    }
    return {bound->query ? bound->query->names[0] : "", true};
  }
  if (type != "TypeCast" && type != "CaseExpr") return {};
  Heading inner = heading_of(node[type == "TypeCast" ? "arg" : "defresult"], bound);
  if (inner.strong) return inner;
  return {type == "TypeCast" ? node["typeName"]["names"].texts().back() : "case"};
}

bool is_grouped(const Expr& column, const Query& query) {
  const auto source = std::ranges::find(query.from, column.source, &Source::id);
  if (source == query.from.end()) return true;
  const auto listed = [&](const Expr* value) {
    return std::ranges::any_of(query.group_by,
                               [&](auto* key) { return same(*value, *key, column.source); });
  };
  const Index* key = source->table ? source->table->primary_key() : nullptr;
  return listed(&column) || (key && std::ranges::all_of(key->keys, listed));
}

// How many rows PostgreSQL locks in such a subquery depends on what its planner moves inside.
void check_locking_subqueries(const Query& query) {
  for (const Source& source : query.from) {
    const Query* inner = source.query;
    if (!inner || inner->named || !inner->locks() || inner->limit) continue;
    const auto reads = [&](const Expr* condition) { return reads_source(*condition, source.id); };
    const auto joins = [&](const Expr* condition) {
      return std::ranges::any_of(query.from, [&](const Source& other) {
        return other.id != source.id && reads_source(*condition, other.id);
      });
    };
    for (const Expr* condition : query.where) {
      if (!reads(condition) || joins(condition)) continue;
      throw UnsupportedSql("filtering a locking subquery from outside it", condition->offset);
    }
  }
}

}  // namespace

const Query* Binder::query(Node node) {
  offset_ = node.offset();
  if (node.type() == "InsertStmt") return insert(node);
  if (node.type() == "UpdateStmt" || node.type() == "DeleteStmt") return change(node);
  if (node.type() != "SelectStmt" && !node.type().empty()) node.refuse();
  return &select(node);
}

Query& Binder::new_query(Query::Kind kind) {
  std::deque<Query>& queries = statement_.arena->queries;
  if (queries.size() == 200) refuse("a statement with more than 200 subqueries");
  return queries.emplace_back(Query{.kind = kind, .id = queries.size(), .offset = offset_});
}

const Query* Binder::finish(Query& query) {
  if (query.types.size() > max_columns) refuse("a result with more than 100 columns");
  query.waits = query.writes() || query.locks();
  for_each_part(query, [&](const Expr& part) {
    query.waits = query.waits || part.waits;
    query.weight += part.weight;
  });
  if (query.weight > max_weight) refuse("a query this large");
  for_each_subquery(query, [&](const Query& inner) { query.waits = query.waits || inner.waits; });
  for (const Source& source : query.from) query.weight += source.query ? source.query->weight : 0;
  for (const Query* arm : query.arms) query.weight += arm->weight;
  check_locking_subqueries(query);
  return &query;
}

Query& Binder::select(Node node, std::span<const Column* const> wanted) {
  node.allow({"targetList", "fromClause", "whereClause", "groupClause", "havingClause",
              "distinctClause", "sortClause", "limitCount", "limitOffset", "limitOption",
              "lockingClause", "withClause", "valuesLists", "op", "all", "larg", "rarg"});
  Query& query = new_query(Query::Kind::select);
  Scope scope(scope_, &query);
  add_with(node["withClause"]);
  if (node["valuesLists"] || node["larg"]) {
    if (node["lockingClause"]) node.refuse("a locking clause on VALUES or a set operation");
    add_query_source(node["larg"] ? compound(node) : values(node["valuesLists"]), {}, "");
    for (const auto& [name, value] : scope.columns) add_target(name, value);
  } else {
    for (const Node& item : node["fromClause"].items()) add_source(item);
    add_conditions(node["whereClause"], query.where);
    scope.allows_aggregates = true;
    add_targets(node["targetList"], wanted);
    if (query.targets.empty()) node.refuse("SELECT without columns");
    if (node["havingClause"]) query.having = condition(node["havingClause"]);
  }
  add_order_and_limit(node);
  for (const Node& key : node["groupClause"].items()) {
    query.group_by.push_back(output_or_expression(key, false));
  }
  for (const Node& key : node["distinctClause"].items()) {
    if (!key.type().empty()) key.refuse("DISTINCT ON");
    query.distinct = true;
  }
  query.aggregates = query.aggregates || query.having || !query.group_by.empty();
  check_grouping(query);
  for (const Node& clause : node["lockingClause"].items()) add_locks(clause);
  use_indexes_for_extremes(query);
  finish(query);
  return query;
}

Query& Binder::compound(Node node) {
  Query& query = new_query(Query::Kind::set_operation);
  const Scope scope(scope_, &query);
  query.set_operator = node["op"].text().substr(std::string_view("SETOP_").size());
  if (node["all"] && query.set_operator != "UNION") node.refuse(query.set_operator + " ALL");
  if (node["all"]) query.set_operator += " ALL";
  Query& left = select(node["larg"]);
  Query& right = select(node["rarg"]);
  if (left.types.size() != right.types.size()) node.refuse("a set operation on unequal rows");
  if (left.locks() || right.locks()) node.refuse("a locking clause in a set operation");
  for (std::size_t at = 0; at < left.types.size(); ++at) {
    Exprs pair = {left.targets[at], right.targets[at]};
    for (const Expr*& value : pair) {
      // A literal was made text for want of a type; here the other arm gives it one.
      if (value->was_untyped) value = constant(value->value, Type::unknown);
    }
    query.types.push_back(left.types[at] = right.types[at] = unify(pair));
    left.targets[at] = pair[0];
    right.targets[at] = pair[1];
  }
  query.names = left.names;
  query.arms = {&left, &right};
  finish(query);
  return query;
}

Query& Binder::values(Node lists) {
  Query& query = new_query(Query::Kind::values);
  const Scope scope(scope_, &query);
  for (const Node& list : lists.items()) {
    query.rows.push_back(expressions(list));
    if (query.rows.back().size() != query.rows[0].size()) {
      throw SqlError("42601", "VALUES lists must all be the same length");
    }
  }
  for (std::size_t at = 0; at < query.rows[0].size(); ++at) {
    Exprs cells;
    for (const Exprs& row : query.rows) cells.push_back(row[at]);
    query.types.push_back(unify(cells));
    query.names.push_back("column" + std::to_string(at + 1));
    for (std::size_t row = 0; row < cells.size(); ++row) query.rows[row][at] = cells[row];
  }
  finish(query);
  return query;
}

void Binder::add_target(const std::string& name, const Expr* value) {
  if (value->type == Type::unknown) {
    value = add({.type = Type::text, .value = value->value, .was_untyped = true});
  }
  scope_->query->targets.push_back(value);
  scope_->query->names.push_back(name);
  scope_->query->types.push_back(value->type);
}

void Binder::add_targets(Node list, std::span<const Column* const> wanted) {
  Query& query = *scope_->query;
  for (const Node& target : list.items()) {
    const Node node = target["val"];
    const std::vector<Node> path = node["fields"].items();
    if (node["funcname"] && node["funcname"].texts().back() == "generate_series") {
      if (!scope_->ranges.empty() || !query.where.empty()) {
        node.refuse("generate_series() among the columns of a query with FROM or WHERE");
      }
      add_query_source(*series(node), {}, "");
      add_target(target["name"] ? target["name"].text() : "generate_series",
                 scope_->columns[0].value);
      scope_->columns.clear();
    } else if (path.empty() || path.back().type() != "A_Star") {
      const Expr* value = expression(node);
      const std::string name =
          target["name"] ? target["name"].text() : heading_of(node, value).name;
      const std::size_t at = query.targets.size();
      if (value->type == Type::unknown && at < wanted.size())
        value = coerce(value, wanted[at]->type);
      add_target(name, value);
    } else if (path.size() == 1 && !scope_->columns.empty()) {
      for (const auto& [name, value] : scope_->columns) add_target(name, value);
    } else {
      const auto range = std::ranges::find(scope_->ranges, path[0].text(), &Range::name);
      if (path.size() != 2 || range == scope_->ranges.end()) node.refuse("* of no table in FROM");
      for (std::size_t at = 0; at < range->columns.size(); ++at) {
        add_target(range->columns[at], column(range->source, at, range->types[at]));
      }
    }
    if (query.targets.size() > max_columns) node.refuse("a result with more than 100 columns");
  }
}

// ORDER BY prefers a result column's name to a table's; GROUP BY, the other way round.
const Expr* Binder::output_or_expression(Node node, bool prefer_output) {
  const Query& query = *scope_->query;
  if (node.type() == "A_Const") {
    const auto position = static_cast<std::size_t>(node.number());
    if (position < 1 || position > query.targets.size()) node.refuse("this constant as a key");
    return query.targets[position - 1];
  }
  const std::vector<std::string> path = node["fields"].texts();
  const Expr* found = nullptr;
  if (path.size() == 1 &&
      (prefer_output || std::ranges::count(scope_->columns, path[0], &NamedColumn::name) == 0)) {
    for (std::size_t at = 0; at < query.names.size(); ++at) {
      if (query.names[at] != path[0]) continue;
      if (found && !same(*found, *query.targets[at])) node.refuse("an ambiguous key");
      found = query.targets[at];
    }
  }
  return found ? found : settle(expression(node));
}

std::vector<SortKey> Binder::sort_keys(Node list, bool of_output) {
  std::vector<SortKey> keys;
  for (const Node& item : list.items()) {
    if (item["useOp"]) item.refuse("ORDER BY ... USING");
    const Expr* value =
        of_output ? output_or_expression(item["node"], true) : settle(expression(item["node"]));
    if (value->waits || value->type == Type::nothing) item["node"].refuse("sorting by a lock");
    if (of_output && has_volatile_call(*value) && !value->calls(Function::clock_time)) {
      item["node"].refuse("sorting by a volatile function");
    }
    sortable(value);
    const bool descending = item["sortby_dir"].text() == "SORTBY_DESC";
    const std::string nulls = item["sortby_nulls"].text();
    keys.push_back(
        {value, descending, nulls.ends_with("DEFAULT") ? descending : nulls.ends_with("FIRST")});
  }
  return keys;
}

void Binder::add_order_and_limit(Node node) {
  Query& query = *scope_->query;
  query.order = sort_keys(node["sortClause"], true);
  scope_->allows_aggregates = false;
  if (node["limitOption"].text() == "LIMIT_OPTION_WITH_TIES") node.refuse("WITH TIES");
  const auto count = [&](Node given, bool is_offset) -> const Expr* {
    if (!given) return nullptr;
    scope_->hidden = true;
    const Expr* value = coerce(expression(given), Type::bigint, Coercion::assignment);
    scope_->hidden = false;
    if (value->waits) given.refuse("a lock in LIMIT or OFFSET");
    if (value->kind == Expr::Kind::constant && is_null(value->value)) return nullptr;
    return call(Function::row_limit, Type::bigint, {value, constant(is_offset, Type::boolean)});
  };
  query.skip = count(node["limitOffset"], true);
  query.limit = count(node["limitCount"], false);
}

void Binder::check_grouping(const Query& query) {
  for (const SortKey& key : query.order) {
    const auto shown = [&](const Expr* target) { return same(*target, *key.value); };
    if (query.distinct && std::ranges::none_of(query.targets, shown)) {
      throw SqlError("42P10",
                     "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
  }
  if (!query.aggregates) return;
  const ExprVisitor check = [&](const Expr& expr) {
    const auto matches = [&](const Expr* key) { return same(*key, expr); };
    if (expr.kind == Expr::Kind::aggregate || std::ranges::any_of(query.group_by, matches)) return;
    const auto loose = [&](const Expr& part) {
      return part.kind == Expr::Kind::column && !is_grouped(part, query);
    };
    if (expr.query && contains(*expr.query, loose)) refuse("a subquery on an ungrouped column");
    if (!loose(expr)) return for_each_part(expr, check);
    const Range& range = *std::ranges::find(scope_->ranges, expr.source, &Range::source);
    throw SqlError("42803",
                   "column " + in_quotes(range.name + "." + range.columns[expr.index]) +
                       " must appear in the GROUP BY clause or be used in an aggregate function");
  };
  for (const Expr* target : query.targets) check(*target);
  for (const SortKey& key : query.order) check(*key.value);
  if (query.having) check(*query.having);
}

// As in PostgreSQL, min(x) of one table becomes (SELECT x ... ORDER BY x LIMIT 1).
void Binder::use_indexes_for_extremes(Query& query) {
  if (!query.aggregates || query.windows || query.having || !query.group_by.empty() ||
      !query.order.empty() || query.from.size() != 1 || !query.from[0].table) {
    return;
  }
  const auto is_awkward = [&](const Expr& part) {
    if (part.kind != Expr::Kind::aggregate) return part.waits || has_volatile_call(part);
    const auto is_key = [&](const Index& index) {
      return std::ranges::any_of(index.keys, [&](const Expr* key) {
        return same(*key, *part.arguments[0], query.from[0].id);
      });
    };
    return (part.function != Function::min && part.function != Function::max) || part.filter ||
           std::ranges::none_of(query.from[0].table->indexes, is_key);
  };
  if (contains(query, is_awkward)) return;
  const std::function<const Expr*(const Expr*)> rewrite = [&](const Expr* original) {
    Expr copy = *original;
    copy.weight = 1;
    if (original->kind != Expr::Kind::aggregate) {
      for (const Expr*& part : copy.arguments) part = rewrite(part);
      return add(std::move(copy));
    }
    const Expr* value = original->arguments[0];
    const bool descending = original->function == Function::max;
    Query& first = new_query(Query::Kind::select);
    first.targets = {value};
    first.names = {"extreme"};
    first.types = {value->type};
    first.from = query.from;
    first.where = query.where;
    first.where.push_back(negate(call(Function::is_null, Type::boolean, {value})));
    first.order = {{value, descending, descending}};
    first.limit = constant(1, Type::bigint);
    first.correlated = query.correlated;
    return add({.kind = Expr::Kind::scalar_query, .type = value->type, .query = finish(first)});
  };
  for (const Expr*& target : query.targets) target = rewrite(target);
  query.from.clear();
  query.where.clear();
  query.aggregates = false;
}

}  // namespace lastseat::impl::pgsql
