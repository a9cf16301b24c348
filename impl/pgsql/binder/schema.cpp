#include <algorithm>
#include <limits>
#include <utility>

#include "impl/pgsql/binder/binder.hpp"

namespace lastseat::impl::pgsql {
namespace {

template <typename Slot>
std::size_t free_slot(std::vector<Slot>& slots) {
  const auto gap = std::ranges::find_if(slots, [](const Slot& slot) { return !slot; });
  if (gap != slots.end()) return static_cast<std::size_t>(gap - slots.begin());
  if (slots.size() == 1000) throw UnsupportedSql("more than 1,000 tables or sequences", 0);
  slots.emplace_back();
  return slots.size() - 1;
}

std::string new_relation_name(Node relation) {
  relation.allow({"relname", "inh", "relpersistence"});
  if (relation["relpersistence"].text() == "t") relation.refuse("a temporary table");
  return relation["relname"].text();
}

bool draws_from(const Table& table, std::size_t sequence) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    return column.default_value && contains(*column.default_value, [&](const Expr& part) {
             return part.calls(Function::next_value) &&
                    std::cmp_equal(number_in(part.arguments[0]->value), sequence);
           });
  });
}

void drop_sequence(Catalog& catalog, std::size_t id, Node statement) {
  for (const auto& table : catalog.tables) {
    if (table && draws_from(*table, id)) statement.refuse("dropping a sequence that is in use");
  }
  catalog.sequences[id].reset();
}

}  // namespace

void Binder::define(Node node) {
  offset_ = node.offset();
  if (node.type() == "CreateExtensionStmt") {
    // These add nothing that is not already here.
    const std::string name = node["extname"].text();
    if (name != "btree_gist" && name != "pgcrypto") node.refuse("the extension " + name);
    return;
  }
  catalog_ = &statement_.catalog.emplace(*catalog_);
  if (node.type() == "CreateStmt") return create_table(node);
  if (node.type() == "IndexStmt") return create_index(node);
  if (node.type() == "AlterTableStmt") return alter_table(node);
  if (node.type() == "DropStmt") return drop(node);
  node.allow({"sequence", "options", "if_not_exists"});
  const std::string name = new_relation_name(node["sequence"]);
  if (is_new(name, node)) {
    create_sequence({.name = name, .last = std::numeric_limits<std::int64_t>::max()},
                    node["options"]);
  }
}

Table& Binder::edit(const Table& table) {
  const auto copy = std::make_shared<Table>(table);
  copy->arenas.push_back(statement_.arena);
  statement_.catalog->tables[copy->id] = copy;
  return *copy;
}

bool Binder::is_new(const std::string& name, Node statement) {
  if (!catalog_->has_relation(name)) return true;
  const std::string exists = "relation " + in_quotes(name) + " already exists";
  if (!statement["if_not_exists"]) throw SqlError("42P07", exists);
  statement_.notices.push_back(exists + ", skipping");
  statement_.catalog.reset();
  return false;
}

void Binder::create_table(Node node) {
  node.allow({"relation", "tableElts", "oncommit", "if_not_exists"});
  const std::string name = new_relation_name(node["relation"]);
  if (!is_new(name, node)) return;
  Table& table = edit({.id = free_slot(statement_.catalog->tables), .name = name});
  add_elements(table, node["tableElts"].items());
  if (table.columns.empty()) node.refuse("a table without columns");
}

void Binder::alter_table(Node node) {
  node.allow({"relation", "cmds", "objtype"});
  std::vector<Node> elements;
  for (const Node& command : node["cmds"].items()) {
    const std::string kind = command["subtype"].text();
    if ((kind != "AT_AddColumn" && kind != "AT_AddConstraint") || command["missing_ok"]) {
      node.refuse("ALTER, other than a plain ADD COLUMN or ADD CONSTRAINT,");
    }
    elements.push_back(command["def"]);
  }
  add_elements(edit(table_named(node["relation"])), elements);
}

void Binder::create_index(Node node) {
  node.allow({"idxname", "relation", "accessMethod", "indexParams", "whereClause", "unique",
              "if_not_exists", "indexIncludingParams"});
  const Table& table = table_named(node["relation"]);
  Index index{.name = node["idxname"].text(),
              .unique = static_cast<bool>(node["unique"]),
              .btree = node["accessMethod"].text() == "btree"};
  if (index.unique && !index.btree) node.refuse("a unique index that is not a B-tree");
  std::string columns;
  for (const Node& element : node["indexParams"].items()) {
    index.keys.push_back(index_key(table, element));
    const Node function = element["expr"]["funcname"];
    if (element["expr"] && !function && index.name.empty())
      element.refuse("an unnamed index on this");
    columns += "_" + (function ? function.texts().back() : element["name"].text());
  }
  for (const Node& element : node["indexIncludingParams"].items()) {
    index.included.push_back(index_key(table, element));
    columns += "_" + element["name"].text();
  }
  if (node["whereClause"]) {
    index.predicate = coerce(row_expression(table, node["whereClause"]), Type::boolean);
  }
  if (index.name.empty()) index.name = free_name(table, columns, "idx");
  if (is_new(index.name, node)) add_index(edit(table), index);
}

std::size_t Binder::create_sequence(Sequence sequence, Node options) {
  for (const Node& option : options.items()) {
    const std::string name = option["defname"].text();
    const std::int64_t value = option["arg"].number();
    if ((name != "start" && name != "increment") || value < 1 || value > sequence.last) {
      option.refuse("a sequence option other than a positive START or INCREMENT");
    }
    (name == "start" ? sequence.start : sequence.increment) = value;
  }
  const std::size_t id = free_slot(statement_.catalog->sequences);
  statement_.catalog->sequences[id] = std::move(sequence);
  return id;
}

void Binder::drop(Node node) {
  node.allow({"objects", "removeType", "behavior", "missing_ok"});
  const std::string type = node["removeType"].text();
  const bool tables = type == "OBJECT_TABLE";
  if (!tables && type != "OBJECT_SEQUENCE") node.refuse("DROP " + type.substr(type.find('_') + 1));
  Catalog& catalog = *statement_.catalog;
  Positions dropped;
  for (const Node& object : node["objects"].items()) {
    if (object.items().size() != 1) node.refuse("a schema name");
    const std::string name = object.texts()[0];
    const Table* table = catalog.find_table(name);
    const std::optional<std::size_t> sequence = catalog.find_sequence(name);
    const std::string missing =
        (tables ? "table " : "sequence ") + in_quotes(name) + " does not exist";
    if (tables ? table != nullptr : sequence.has_value()) {
      dropped.push_back(tables ? table->id : *sequence);
    } else if (catalog.has_relation(name)) {
      node.refuse("dropping " + name + " as something that it is not");
    } else if (node["missing_ok"]) {
      statement_.notices.push_back(missing + ", skipping");
    } else {
      throw SqlError("42P01", missing);
    }
  }
  if (tables) return drop_tables(dropped, node);
  for (const std::size_t id : dropped) drop_sequence(catalog, id, node);
}

void Binder::drop_tables(const Positions& dropped, Node node) {
  Catalog& catalog = *statement_.catalog;
  for (const std::size_t id : dropped) catalog.tables[id].reset();
  const auto dangles = [&](const ForeignKey& key) { return !catalog.tables[key.parent]; };
  for (const auto& table : catalog.tables) {
    if (!table || std::ranges::none_of(table->foreign_keys, dangles)) continue;
    if (node["behavior"].text() != "DROP_CASCADE") {
      node.refuse("dropping a table that " + table->name + " still refers to");
    }
    std::erase_if(edit(*table).foreign_keys, dangles);
  }
  for (std::size_t id = 0; id < catalog.sequences.size(); ++id) {
    const std::optional<Sequence>& sequence = catalog.sequences[id];
    if (sequence && sequence->owner && !catalog.tables[*sequence->owner]) {
      drop_sequence(catalog, id, node);
    }
  }
}

}  // namespace lastseat::impl::pgsql
