#include "impl/pgsql/sqlite/file_translator.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

std::string column_names(const Table& table, const Positions& columns) {
  return separated(columns, ", ",
                   [&](std::size_t at) { return identifier(table.columns[at].name); });
}

// A lone integer key becomes SQLite's rowid, which needs no index.
bool is_rowid(const Index& index) {
  return index.primary && index.has_one_row_per_key() && index.keys.size() == 1 &&
         is_number(index.keys[0]->type);
}

std::string column_definition(const Column& column) {
  if (column.type == Type::decimal || column.type == Type::character)
    throw UnsupportedSql("the type " + std::string(name_of(column.type)) + " in SQLite", 0);
  return identifier(column.name) + (is_held_as_text(column.type) ? " TEXT" : " INTEGER") +
         (column.not_null ? " NOT NULL" : "");
}

std::string references(const ForeignKey& key, const Catalog& catalog) {
  static constexpr std::array actions = {"NO ACTION", "RESTRICT", "CASCADE", "SET NULL"};
  if (key.deferral != Deferral::never) throw UnsupportedSql("DEFERRABLE in SQLite", 0);
  const Table& parent = *catalog.tables[key.parent];
  return fmt::format(" REFERENCES {} ({}) ON UPDATE {} ON DELETE {}", identifier(parent.name),
                     column_names(parent, key.parent_columns),
                     actions.at(static_cast<std::size_t>(key.on_update)),
                     actions.at(static_cast<std::size_t>(key.on_delete)));
}

}  // namespace

std::string FileTranslator::statement(const Query& query) {
  if (!query.writes()) return select(query);
  const Source& written = query.written();
  const std::string name = identifier(written.table->name);
  const std::string target = name + " AS " + alias(written.id);
  tables_[written.id] = {alias(written.id) + ".", written.table};
  std::string text;
  if (query.kind == Query::Kind::insert) {
    text = "INSERT INTO " + target + insert(query);
  } else if (query.kind == Query::Kind::update) {
    const std::string others = from({.from = {query.from.begin() + 1, query.from.end()}}).text;
    text = "UPDATE " + target + assignments(query) + others + where(query);
  } else if (query.from.size() > 1) {
    const std::string others = from({.from = {query.from.begin() + 1, query.from.end()}}).text;
    text = "DELETE FROM " + target + " WHERE EXISTS (SELECT 1" + others + where(query) + ")";
  } else {
    text = "DELETE FROM " + target + where(query);
  }
  // SQLite's RETURNING knows the table only by its own name.
  tables_[written.id].prefix = name + ".";
  return query.targets.empty() ? text : text + " RETURNING " + list(query.targets);
}

std::string FileTranslator::insert(const Query& query) {
  const Table& table = *query.into.table;
  const auto name = [](const Column& column) { return identifier(column.name); };
  std::string text = " (" + separated(table.columns, ", ", name);
  const std::string source = from(query).text;
  const std::string row = list(query.new_row);
  text += source.empty() ? ") VALUES (" + row + ")" : ") SELECT " + row + source + " WHERE 1";
  if (!query.on_conflict) return text;
  const OnConflict& conflict = *query.on_conflict;
  if (!conflict.named_arbiter) return text + " ON CONFLICT DO NOTHING";
  tables_[conflict.excluded] = {"excluded.", &table};
  for (const std::size_t arbiter : conflict.arbiters) {
    text += " ON CONFLICT " + index_keys(table, table.indexes[arbiter]);
    text += conflict.updates ? " DO UPDATE" + assignments(query) : " DO NOTHING";
    if (conflict.where) text += " WHERE " + expression(*conflict.where);
  }
  return text;
}

std::string FileTranslator::assignments(const Query& query) {
  const std::vector<Column>& columns = query.written().table->columns;
  return " SET " + separated(query.assignments, ", ", [&](const Assignment& set) {
           return identifier(columns[set.column].name) + " = " + expression(*set.value);
         });
}

Translator::FromClause FileTranslator::from(const Query& query) {
  FromClause clause;
  for (const Source& source : query.from) {
    if (source.table) tables_[source.id] = {alias(source.id) + ".", source.table};
    if (source.query && source.query->named && contains(*source.query, has_volatile_call)) {
      throw UnsupportedSql("on SQLite, a volatile function in WITH", source.query->offset);
    }
    join(clause.text, source,
         source.table ? identifier(source.table->name) : "(" + select(*source.query) + ")",
         " JOIN ");
  }
  return clause;
}

std::string FileTranslator::reference(const Expr& expr) {
  if (expr.kind == Expr::Kind::parameter) return "?" + std::to_string(expr.index + 1);
  const auto found = tables_.find(expr.source);
  if (found == tables_.end()) return alias(expr.source) + ".c" + std::to_string(expr.index);
  return found->second.prefix + identifier(found->second.table->columns[expr.index].name);
}

std::string FileTranslator::call(const Expr& expr) {
  const bool locks =
      expr.function >= Function::try_advisory_lock && expr.function <= Function::advisory_lock;
  if (expr.function == Function::sleep) throw UnsupportedSql("on SQLite, pg_sleep()", expr.offset);
  if (locks && (number_in(expr.arguments[0]->value) & advisory::for_session) != 0) {
    throw UnsupportedSql("on SQLite, an advisory lock that outlasts its transaction", expr.offset);
  }
  return Translator::call(expr);
}

std::string FileTranslator::migration(const Catalog& before, const Catalog& after) {
  std::string text;
  for (std::size_t id = 0; id < after.tables.size(); ++id) {
    const Table* old_table = id < before.tables.size() ? before.tables[id].get() : nullptr;
    const Table* table = after.tables[id].get();
    if (table == old_table) continue;
    if (!table) {
      text += "PRAGMA defer_foreign_keys = ON; DROP TABLE " + identifier(old_table->name) + ";";
      continue;
    }
    tables_[own_row] = {"", table};
    text += old_table ? alter_table(*old_table, *table, after) : create_table(*table, after);
    for (const Index& index :
         std::span(table->indexes).subspan(old_table ? old_table->indexes.size() : 0)) {
      if (old_table || !is_rowid(index)) text += create_index(*table, index);
    }
  }
  for (std::size_t id = 0; id < before.sequences.size(); ++id) {
    if (!after.sequences[id]) text += fmt::format("DELETE FROM pg_sequences WHERE id = {};", id);
  }
  return text;
}

std::string FileTranslator::create_table(const Table& table, const Catalog& catalog) {
  std::string text = separated(table.columns, ", ", column_definition);
  if (const Index* key = table.primary_key(); key && is_rowid(*key)) {
    text += ", PRIMARY KEY " + index_keys(table, *key);
  }
  for (const Check& each : table.checks) text += "," + check(each);
  for (const ForeignKey& key : table.foreign_keys) {
    text += ", FOREIGN KEY (" + column_names(table, key.columns) + ")" + references(key, catalog);
  }
  return "CREATE TABLE " + identifier(table.name) + " (" + text + ");";
}

// SQLite can only add a constraint along with a column.
std::string FileTranslator::alter_table(const Table& before, const Table& after,
                                        const Catalog& catalog) {
  std::string text;
  std::size_t keys_added = 0;
  for (std::size_t at = before.columns.size(); at < after.columns.size(); ++at) {
    const Column& column = after.columns[at];
    text += ";ALTER TABLE " + identifier(after.name) + " ADD COLUMN " + column_definition(column);
    if (column.default_value && column.default_value->kind != Expr::Kind::constant) {
      throw UnsupportedSql("on SQLite, adding a column whose default is not a constant", 0);
    }
    if (column.default_value) text += " DEFAULT " + expression(*column.default_value);
    for (const ForeignKey& key : after.foreign_keys) {
      if (key.columns != Positions{at}) continue;
      text += references(key, catalog);
      ++keys_added;
    }
  }
  if (before.foreign_keys.size() + keys_added != after.foreign_keys.size() ||
      (text.empty() && before.checks.size() != after.checks.size())) {
    throw UnsupportedSql("on SQLite, changing the constraints of existing columns", 0);
  }
  for (const Check& each : after.checks) {
    if (std::ranges::count(before.checks, each.name, &Check::name) == 0) text += check(each);
  }
  return text + ";";
}

std::string FileTranslator::check(const Check& check) {
  return " CONSTRAINT " + identifier(check.name) + " CHECK (" + expression(*check.condition) + ")";
}

std::string FileTranslator::create_index(const Table& table, const Index& index) {
  if (index.restricts() && !index.has_one_row_per_key())
    throw UnsupportedSql("DEFERRABLE or EXCLUDE in SQLite", 0);
  return fmt::format("CREATE {}INDEX {} ON {} {};", index.unique ? "UNIQUE " : "",
                     identifier(index.name), identifier(table.name), index_keys(table, index));
}

std::string FileTranslator::index_keys(const Table& table, const Index& index) {
  tables_[own_row] = {"", &table};
  return "(" + list(index.keys) + ")" +
         (index.predicate ? " WHERE " + expression(*index.predicate) : "");
}

}  // namespace lastseat::impl::pgsql
