#include "impl/pgsql/catalog.hpp"

#include <algorithm>

namespace lastseat::impl::pgsql {

Positions Index::referable_columns() const {
  if (!unique || predicate) return {};
  Positions columns;
  for (const Expr* key : keys) {
    if (key->kind != Expr::Kind::column) return {};
    columns.push_back(key->index);
  }
  return columns;
}

std::optional<std::size_t> Table::find_column(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

const Index* Table::primary_key() const {
  const auto found = std::ranges::find(indexes, true, &Index::primary);
  return found == indexes.end() ? nullptr : &*found;
}

SqlError Sequence::exhausted() const {
  return {"2200H", "nextval: reached maximum value of sequence " + in_quotes(name) + " (" +
                       std::to_string(last) + ")"};
}

const Table* Catalog::find_table(std::string_view name) const {
  for (const auto& table : tables) {
    if (table && table->name == name) return table.get();
  }
  return nullptr;
}

std::optional<std::size_t> Catalog::find_sequence(std::string_view name) const {
  for (std::size_t id = 0; id < sequences.size(); ++id) {
    if (sequences[id] && sequences[id]->name == name) return id;
  }
  return std::nullopt;
}

bool Catalog::has_relation(std::string_view name) const {
  return find_table(name) || find_sequence(name) || std::ranges::any_of(tables, [&](auto& table) {
           return table && std::ranges::count(table->indexes, name, &Index::name) > 0;
         });
}

}  // namespace lastseat::impl::pgsql
