#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impl/pgsql/tree.hpp"

namespace lastseat::impl::pgsql {

using Positions = std::vector<std::size_t>;

struct Column {
  std::string name;
  Type type = Type::text;
  std::int64_t max_length = 0;        // Of a text, or a numeric's precision; 0 is no limit.
  std::optional<std::int64_t> scale;  // The digits kept after the point, of a numeric or a time.
  bool not_null = false;
  bool always_generated = false;
  const Expr* default_value = nullptr;
};

// When a constraint is checked: for each row, or else at the end of the statement or the
// transaction, between which SET CONSTRAINTS can move it.
enum class Deferral : std::uint8_t { never, immediate, deferred };

struct Index {
  std::string name;
  Exprs keys;
  const Expr* predicate = nullptr;
  bool unique = false;
  bool primary = false;
  bool constraint = false;
  Deferral deferral = Deferral::never;
  std::vector<Function> exclusions;  // Of an exclusion constraint: an operator for each key.
  Exprs included;
  bool btree = true;  // No other kind is used to find rows.

  bool has_one_row_per_key() const { return unique && deferral == Deferral::never; }
  bool restricts() const { return unique || !exclusions.empty(); }

  // The columns of a unique index that a foreign key could refer to; otherwise nothing.
  Positions referable_columns() const;
};

struct Check {
  std::string name;
  const Expr* condition = nullptr;
};

struct ForeignKey {
  enum class Action : std::uint8_t { no_action, restrict, cascade, set_null };

  std::string name;
  std::size_t serial = 0;  // Keys are checked in the order in which they were made.
  Positions columns;
  std::size_t parent = 0;
  Positions parent_columns;
  Action on_update = Action::no_action;
  Action on_delete = Action::no_action;
  Deferral deferral = Deferral::never;
};

struct Table {
  std::size_t id = 0;
  std::string name;
  std::vector<Column> columns;
  std::vector<Index> indexes;  // In the order in which PostgreSQL checks them.
  std::vector<Check> checks;   // Likewise.
  std::vector<ForeignKey> foreign_keys;
  std::vector<std::shared_ptr<const Arena>> arenas;

  std::optional<std::size_t> find_column(std::string_view column) const;
  const Index* primary_key() const;
};

struct Sequence {
  std::string name;
  std::int64_t start = 1;
  std::int64_t increment = 1;
  std::int64_t last = 0;
  std::optional<std::size_t> owner;

  SqlError exhausted() const;
};

// A value: DDL makes a new catalogue, which shares the tables that it left alone.
struct Catalog {
  // Each by id. A dropped one leaves a gap.
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<std::optional<Sequence>> sequences;
  std::size_t foreign_keys_made = 0;

  const Table* find_table(std::string_view name) const;
  std::optional<std::size_t> find_sequence(std::string_view name) const;
  // Tables, indexes and sequences share one namespace.
  bool has_relation(std::string_view name) const;
};

}  // namespace lastseat::impl::pgsql
