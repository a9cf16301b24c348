#include <algorithm>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "impl/pgsql/binder/binder.hpp"

namespace lastseat::impl::pgsql {
namespace {

constexpr std::size_t max_name_bytes = 63;
constexpr std::size_t max_index_keys = 16;
constexpr std::size_t max_indexes = 32;

struct Declared {
  Node node;
  std::vector<std::string> columns;
  Deferral deferral = Deferral::never;
};

std::optional<Type> serial_type(const std::string& name) {
  if (name == "smallserial" || name == "serial2") return Type::smallint;
  if (name == "serial" || name == "serial4") return Type::integer;
  if (name == "bigserial" || name == "serial8") return Type::bigint;
  return std::nullopt;
}

std::int64_t largest(Type type) {
  if (type == Type::smallint) return std::numeric_limits<std::int16_t>::max();
  if (type == Type::integer) return std::numeric_limits<std::int32_t>::max();
  return std::numeric_limits<std::int64_t>::max();
}

Positions columns_named(const Table& table, const std::vector<std::string>& names, Node where) {
  Positions positions;
  for (const std::string& name : names) {
    const std::optional<std::size_t> position = table.find_column(name);
    if (!position || std::ranges::count(positions, *position) > 0) {
      where.refuse("a key on " + in_quotes(name) + ", which is missing or repeated,");
    }
    positions.push_back(*position);
  }
  return positions;
}

std::string joined(const std::vector<std::string>& names) {
  return fmt::format("_{}", fmt::join(names, "_"));
}

ForeignKey::Action action_named(Node letter) {
  const std::string name = letter.text();
  if (name == "d") letter.refuse("SET DEFAULT in a foreign key");
  if (name == "r") return ForeignKey::Action::restrict;
  if (name == "c") return ForeignKey::Action::cascade;
  return name == "n" ? ForeignKey::Action::set_null : ForeignKey::Action::no_action;
}

bool has_constraint(const Table& table, const std::string& name) {
  return std::ranges::count(table.checks, name, &Check::name) > 0 ||
         std::ranges::count(table.foreign_keys, name, &ForeignKey::name) > 0;
}

}  // namespace

// Constraints are made in PostgreSQL's order, which decides their names and which fails first.
void Binder::add_elements(Table& table, const std::vector<Node>& elements) {
  std::vector<Declared> constraints;
  for (const Node& element : elements) {
    if (element.type() == "Constraint") {
      constraints.push_back({element, element[element["keys"] ? "keys" : "fk_attrs"].texts()});
      if (element["deferrable"])
        constraints.back().deferral =
            element["initdeferred"] ? Deferral::deferred : Deferral::immediate;
      continue;
    }
    if (element.type() != "ColumnDef") element.refuse();
    add_column(table, element);
    for (const Node& constraint : element["constraints"].items()) {
      // DEFERRABLE and the like are listed as constraints, after the one that they belong to.
      const std::string kind = constraint["contype"].text();
      Deferral asked = kind == "CONSTR_ATTR_DEFERRABLE" ? Deferral::immediate : Deferral::never;
      if (kind == "CONSTR_ATTR_DEFERRED") asked = Deferral::deferred;
      if (!kind.starts_with("CONSTR_ATTR"))
        constraints.push_back({constraint, {table.columns.back().name}});
      if (!constraints.empty())
        constraints.back().deferral = std::max(constraints.back().deferral, asked);
    }
  }
  for (const std::string kind : {"CHECK", "PRIMARY", "UNIQUE", "EXCLUSION", "FOREIGN"}) {
    for (const Declared& each : constraints) {
      if (each.node["contype"].text() != "CONSTR_" + kind) continue;
      offset_ = each.node.offset();
      go_past_refusal([&] {
        if (has_constraint(table, each.node["conname"].text()))
          refuse("a constraint name given twice");
        if (kind == "CHECK") add_check(table, each.node);
        if (kind == "PRIMARY" || kind == "UNIQUE")
          add_key(table, each.node, each.columns, each.deferral);
        if (kind == "EXCLUSION") add_exclusion(table, each.node, each.deferral);
        if (kind == "FOREIGN") add_foreign_key(table, each.node, each.columns, each.deferral);
      });
    }
  }
}

void Binder::add_column(Table& table, Node node) {
  offset_ = node.offset();
  const std::optional<Type> serial = serial_type(node["typeName"]["names"].texts().back());
  Column added{.type = Type::unknown};
  go_past_refusal([&] {
    node.allow({"colname", "typeName", "is_local", "constraints"});
    node["typeName"].allow({"names", "typmods", "typemod"});
    added = serial ? Column{.type = *serial} : type_named(node["typeName"]);
  });
  added.name = node["colname"].text();
  if (table.find_column(added.name)) refuse("a column name given twice");
  if (table.columns.size() == max_columns) refuse("a table with more than 100 columns");
  const auto number_rows = [&](Node options) {
    if (added.default_value || added.type < Type::smallint || added.type > Type::bigint) {
      refuse("this identity column");
    }
    const std::size_t id = create_sequence({.name = free_name(table, "_" + added.name, "seq"),
                                            .last = largest(added.type),
                                            .owner = table.id},
                                           options);
    added.default_value = call(Function::next_value, added.type,
                               {constant(static_cast<std::int64_t>(id), Type::bigint)});
    added.not_null = true;
  };
  if (serial) number_rows({});
  for (const Node& constraint : node["constraints"].items()) {
    const std::string kind = constraint["contype"].text();
    if (kind == "CONSTR_GENERATED")
      go_past_refusal([&] { constraint.refuse("a generated column"); });
    if (kind == "CONSTR_NOTNULL") added.not_null = true;
    if (kind == "CONSTR_IDENTITY") {
      number_rows(constraint["options"]);
      added.always_generated = constraint["generated_when"].text() == "a";
    }
    if (kind == "CONSTR_DEFAULT") {
      if (added.default_value) constraint.refuse("a second default");
      added.default_value =
          coerce(expression(constraint["raw_expr"]), added.type, Coercion::assignment);
      if (added.default_value->waits) constraint.refuse("a default that takes a lock");
    }
  }
  table.columns.push_back(added);
}

void Binder::add_index(Table& table, const Index& index) {
  if (index.keys.size() > max_index_keys) refuse("an index on more than 16 keys");
  if (table.indexes.size() == max_indexes) refuse("a table with more than 32 indexes");
  table.indexes.push_back(index);
}

void Binder::add_key(Table& table, Node node, const std::vector<std::string>& names,
                     Deferral deferral) {
  node.allow({"contype", "conname", "keys", "including", "deferrable", "initdeferred"});
  const Positions positions = columns_named(table, names, node);
  Index index{.name = node["conname"].text(),
              .unique = true,
              .primary = node["contype"].text() == "CONSTR_PRIMARY",
              .constraint = true,
              .deferral = deferral};
  std::string columns = joined(names);
  for (const std::size_t position : columns_named(table, node["including"].texts(), node)) {
    index.included.push_back(column(own_row, position, table.columns[position].type));
    columns += "_" + table.columns[position].name;
  }
  if (index.primary && table.primary_key()) refuse("a second primary key");
  if (std::ranges::count(table.indexes, positions, &Index::referable_columns) > 0) {
    if (!index.primary && index.name.empty()) return;
    refuse("a second key on the same columns");
  }
  for (const std::size_t position : positions) {
    Column& key = table.columns[position];
    key.not_null = key.not_null || index.primary;
    index.keys.push_back(column(own_row, position, key.type));
  }
  if (index.name.empty()) {
    index.name = index.primary ? free_name(table, "", "pkey") : free_name(table, columns, "key");
  }
  if (is_new(index.name, {})) add_index(table, index);
}

void Binder::add_exclusion(Table& table, Node node, Deferral deferral) {
  node.allow({"contype", "conname", "exclusions", "access_method", "where_clause", "deferrable",
              "initdeferred"});
  Index index{
      .name = node["conname"].text(), .constraint = true, .deferral = deferral, .btree = false};
  std::string columns;
  for (const Node& pair : node["exclusions"].items()) {
    const Node element = pair.items()[0];
    const std::string name = pair.items()[1].texts().back();
    if (name != "=" && name != "<>" && name != "&&") refuse("the operator " + name + " in EXCLUDE");
    index.keys.push_back(index_key(table, element));
    index.exclusions.push_back(binary(name, index.keys.back(), index.keys.back())->function);
    const Node function = element["expr"]["funcname"];
    columns += "_" + (function          ? function.texts().back()
                      : element["expr"] ? "expr"
                                        : element["name"].text());
  }
  if (node["where_clause"])
    index.predicate = coerce(row_expression(table, node["where_clause"]), Type::boolean);
  if (index.name.empty()) index.name = free_name(table, columns, "excl");
  if (is_new(index.name, {})) add_index(table, index);
}

void Binder::add_check(Table& table, Node node) {
  node.allow({"contype", "conname", "raw_expr", "initially_valid"});
  Check check{node["conname"].text(),
              coerce(row_expression(table, node["raw_expr"]), Type::boolean)};
  std::set<std::size_t> used;
  contains(*check.condition, [&](const Expr& part) {
    if (part.kind == Expr::Kind::column) used.insert(part.index);
    return false;
  });
  if (check.name.empty()) {
    check.name =
        free_name(table, used.size() == 1 ? "_" + table.columns[*used.begin()].name : "", "check");
  }
  table.checks.insert(std::ranges::upper_bound(table.checks, check.name, {}, &Check::name), check);
}

void Binder::add_foreign_key(Table& table, Node node, const std::vector<std::string>& names,
                             Deferral deferral) {
  node.allow({"contype", "conname", "pktable", "fk_attrs", "pk_attrs", "fk_matchtype",
              "fk_upd_action", "fk_del_action", "initially_valid", "deferrable", "initdeferred"});
  if (node["fk_matchtype"].text() != "s") refuse("MATCH FULL");
  const Table& parent = table_named(node["pktable"]);
  ForeignKey key{.name = node["conname"].text(),
                 .serial = statement_.catalog->foreign_keys_made++,
                 .columns = columns_named(table, names, node),
                 .parent = parent.id,
                 .parent_columns = columns_named(parent, node["pk_attrs"].texts(), node),
                 .on_update = action_named(node["fk_upd_action"]),
                 .on_delete = action_named(node["fk_del_action"]),
                 .deferral = deferral};
  if (key.parent_columns.empty() && parent.primary_key()) {
    key.parent_columns = parent.primary_key()->referable_columns();
  }
  const auto matches = [&](const Index& index) {
    return index.has_one_row_per_key() &&
           std::ranges::is_permutation(index.referable_columns(), key.parent_columns);
  };
  if (key.parent_columns.size() != key.columns.size() ||
      std::ranges::none_of(parent.indexes, matches)) {
    refuse("a foreign key that matches no unique key of " + parent.name);
  }
  for (std::size_t at = 0; at < key.columns.size(); ++at) {
    const Type own = table.columns[key.columns[at]].type;
    const Type referred = parent.columns[key.parent_columns[at]].type;
    if (own != referred && !(is_number(own) && is_number(referred))) {
      refuse("a foreign key between different types");
    }
  }
  if (key.name.empty()) key.name = free_name(table, joined(names), "fkey");
  table.foreign_keys.push_back(key);
}

const Expr* Binder::row_expression(const Table& table, Node node) {
  Scope scope(scope_, nullptr);
  add_range({}, range_of(table, table.name, own_row));
  const Expr* bound = expression(node);
  const auto impure = [](const Expr& part) {
    return part.kind == Expr::Kind::parameter ||
           (part.kind == Expr::Kind::column && part.source != own_row) ||
           (part.kind == Expr::Kind::call && !is_pure(part.function));
  };
  if (contains(*bound, impure)) node.refuse("an index or CHECK that depends on more than its row");
  return bound;
}

const Expr* Binder::index_key(const Table& table, Node element) {
  element.allow({"name", "expr", "ordering", "nulls_ordering", "opclass"});
  if (element["expr"]) return settle(row_expression(table, element["expr"]));
  const std::size_t position = columns_named(table, {element["name"].text()}, element)[0];
  return column(own_row, position, table.columns[position].type);
}

// Names as PostgreSQL does: table_columns_label, with the longer part cut, and a number if taken.
std::string Binder::free_name(const Table& table, const std::string& columns,
                              const std::string& label) {
  for (int attempt = 0;; ++attempt) {
    const std::string end = "_" + label + (attempt > 0 ? std::to_string(attempt) : "");
    std::string first = table.name;
    std::string second = columns;
    while (first.size() + second.size() + end.size() > max_name_bytes) {
      (first.size() >= second.size() ? first : second).pop_back();
    }
    const std::string name = first.append(second).append(end);
    const auto uses = [&](const auto& other) { return other && has_constraint(*other, name); };
    if (!catalog_->has_relation(name) && std::ranges::none_of(catalog_->tables, uses)) return name;
  }
}

}  // namespace lastseat::impl::pgsql
