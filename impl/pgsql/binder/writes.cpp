#include <algorithm>
#include <utility>

#include "impl/pgsql/binder/binder.hpp"

namespace lastseat::impl::pgsql {
namespace {

std::size_t target_column(Node target, const Table& table) {
  target.allow({"name", "val"});
  const std::string name = target["name"].text();
  if (const auto position = table.find_column(name)) return *position;
  throw SqlError("42703", "column " + in_quotes(name) + " of relation " + in_quotes(table.name) +
                              " does not exist");
}

void check_width(std::size_t values, std::size_t columns, bool columns_named) {
  if (values > columns) throw SqlError("42601", "INSERT has more expressions than target columns");
  if (values < columns && columns_named) {
    throw SqlError("42601", "INSERT has more target columns than expressions");
  }
}

SqlError generated_column(const Column& column, bool inserting) {
  if (inserting) {
    return {"428C9", "cannot insert a non-DEFAULT value into column " + in_quotes(column.name)};
  }
  return {"428C9", "column " + in_quotes(column.name) + " can only be updated to DEFAULT"};
}

bool same_keys(const Exprs& some, const Exprs& others) {
  const auto within = [](const Exprs& part, const Exprs& whole) {
    return std::ranges::all_of(part, [&](const Expr* key) {
      return std::ranges::any_of(whole, [&](const Expr* other) { return same(*key, *other); });
    });
  };
  return within(some, others) && within(others, some);
}

}  // namespace

const Expr* Binder::default_for(const Column& column) {
  return coerce_to_column(column.default_value ? column.default_value : constant({}, Type::unknown),
                          column);
}

const Expr* Binder::value_for(Node node, const Column& column, bool inserting) {
  if (node.type() == "SetToDefault") return default_for(column);
  const Expr* value = expression(node);
  if (column.always_generated) throw generated_column(column, inserting);
  offset_ = node.offset();
  return coerce_to_column(value, column);
}

const Query* Binder::insert(Node node) {
  node.allow({"relation", "cols", "selectStmt", "onConflictClause", "returningList", "withClause",
              "override"});
  if (node["override"].text() != "OVERRIDING_NOT_SET") node.refuse("OVERRIDING");
  Query& query = new_query(Query::Kind::insert);
  Scope scope(scope_, &query);
  add_with(node["withClause"]);
  const Table& table = table_named(node["relation"]);
  query.into.table = &table;
  std::vector<const Column*> columns;
  for (const Node& target : node["cols"].items()) {
    const Column* named = &table.columns[target_column(target, table)];
    if (std::ranges::count(columns, named) > 0) {
      throw SqlError("42701", "column " + in_quotes(named->name) + " specified more than once");
    }
    columns.push_back(named);
  }
  if (columns.empty()) {
    for (const Column& each : table.columns) columns.push_back(&each);
  }
  query.new_row.resize(table.columns.size());
  if (node["selectStmt"]) add_insert_values(node, columns);
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    if (!query.new_row[at]) query.new_row[at] = default_for(table.columns[at]);
  }
  query.into = table_source(node["relation"]);
  if (node["onConflictClause"]) add_on_conflict(node["onConflictClause"], table);
  add_targets(node["returningList"]);
  return finish(query);
}

void Binder::add_insert_values(Node node, const std::vector<const Column*>& columns) {
  Query& query = *scope_->query;
  const auto cell = [&](std::size_t at) -> const Expr*& {
    return query.new_row[static_cast<std::size_t>(columns[at] - query.into.table->columns.data())];
  };
  const Node given = node["selectStmt"];
  const std::vector<Node> lists = given["valuesLists"].items();
  const bool plain = !lists.empty() && !given["sortClause"] && !given["limitCount"] &&
                     !given["limitOffset"] && !given["withClause"] && !given["lockingClause"];
  std::vector<Exprs> rows;
  for (std::size_t at = 0; plain && at < lists.size(); ++at) {
    const std::vector<Node> items = lists[at].items();
    if (items.size() != lists[0].items().size()) {
      throw SqlError("42601", "VALUES lists must all be the same length");
    }
    check_width(items.size(), columns.size(), static_cast<bool>(node["cols"]));
    Exprs& row = rows.emplace_back();
    for (const Node& item : items) row.push_back(value_for(item, *columns[row.size()], true));
  }
  if (rows.size() == 1) {
    for (std::size_t at = 0; at < rows[0].size(); ++at) cell(at) = rows[0][at];
    return;
  }
  Query& source = plain ? new_query(Query::Kind::values) : select(given, columns);
  if (plain) {
    source.rows = std::move(rows);
    for (const Expr* value : source.rows[0]) source.types.push_back(value->type);
    finish(source);
  }
  check_width(source.types.size(), columns.size(), static_cast<bool>(node["cols"]));
  query.from = {{.id = statement_.source_count++, .query = &source}};
  for (std::size_t at = 0; at < source.types.size(); ++at) {
    if (!plain && columns[at]->always_generated) throw generated_column(*columns[at], true);
    const Expr* value = column(query.from[0].id, at, source.types[at]);
    cell(at) = plain ? value : coerce_to_column(value, *columns[at]);
  }
}

const Query* Binder::change(Node node) {
  node.allow({"relation", "targetList", "whereClause", "fromClause", "usingClause", "returningList",
              "withClause"});
  const bool updates = node.type() == "UpdateStmt";
  Query& query = new_query(updates ? Query::Kind::update : Query::Kind::remove);
  const Scope scope(scope_, &query);
  add_with(node["withClause"]);
  query.from.push_back(table_source(node["relation"]));
  for (const Node& item : node[updates ? "fromClause" : "usingClause"].items()) add_source(item);
  add_conditions(node["whereClause"], query.where);
  add_targets(node["returningList"]);
  add_assignments(node["targetList"], *query.from[0].table);
  return finish(query);
}

void Binder::add_assignments(Node list, const Table& table) {
  std::vector<Assignment>& assignments = scope_->query->assignments;
  for (const Node& target : list.items()) {
    const std::size_t position = target_column(target, table);
    const Column& assigned = table.columns[position];
    if (std::ranges::count(assignments, position, &Assignment::column) > 0) {
      throw SqlError("42601", "multiple assignments to same column " + in_quotes(assigned.name));
    }
    Node value = target["val"];
    if (value.type() == "MultiAssignRef") {
      const std::vector<Node> row = value["source"]["args"].items();
      if (value["source"].type() != "RowExpr" ||
          std::cmp_not_equal(row.size(), value["ncolumns"].number())) {
        value.refuse("assigning several columns from anything but a list of as many values");
      }
      value = row[static_cast<std::size_t>(value["colno"].number() - 1)];
    }
    assignments.push_back({position, value_for(value, assigned, false)});
  }
  std::ranges::sort(assignments, {}, &Assignment::column);
}

void Binder::add_on_conflict(Node clause, const Table& table) {
  OnConflict conflict{.arbiters = arbiters(clause["infer"], table),
                      .named_arbiter = static_cast<bool>(clause["infer"]),
                      .updates = clause["action"].text() == "ONCONFLICT_UPDATE",
                      .excluded = statement_.source_count++};
  if (conflict.updates && !conflict.named_arbiter) {
    throw SqlError("42601",
                   "ON CONFLICT DO UPDATE requires inference specification or constraint name");
  }
  if (conflict.updates && !table.indexes[conflict.arbiters[0]].unique)
    throw SqlError("42809", "ON CONFLICT DO UPDATE not supported with exclusion constraints");
  if (conflict.updates) {
    add_range({}, range_of(table, "excluded", conflict.excluded));
    add_assignments(clause["targetList"], table);
    if (clause["whereClause"]) conflict.where = condition(clause["whereClause"]);
    scope_->ranges.pop_back();
    scope_->columns.resize(table.columns.size());
  }
  scope_->query->on_conflict = conflict;
}

Positions Binder::arbiters(Node infer, const Table& table) {
  const std::string name = infer["conname"].text();
  Exprs keys;
  for (const Node& element : infer["indexElems"].items()) keys.push_back(index_key(table, element));
  Exprs conditions;
  if (infer["whereClause"]) conditions = {row_expression(table, infer["whereClause"])};
  Positions found;
  for (std::size_t at = 0; at < table.indexes.size(); ++at) {
    const Index& index = table.indexes[at];
    const bool inferred = index.unique && same_keys(keys, index.keys) &&
                          (!index.predicate || implies(conditions, *index.predicate, own_row));
    if (!index.restricts() || (infer && !inferred && !(index.constraint && index.name == name)))
      continue;
    if (index.deferral != Deferral::never) refuse("ON CONFLICT with a deferrable constraint");
    found.push_back(at);
  }
  if (!infer || !found.empty()) return found;
  if (!name.empty() || !conditions.empty()) {
    infer.refuse("an ON CONFLICT target that does not plainly match a unique index");
  }
  throw SqlError(
      "42P10", "there is no unique or exclusion constraint matching the ON CONFLICT specification");
}

}  // namespace lastseat::impl::pgsql
