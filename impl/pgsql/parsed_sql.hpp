#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "impl/pgsql/catalog.hpp"
#include "impl/pgsql/tree.hpp"

namespace lastseat::impl::pgsql {

enum class Command : std::uint8_t {
  query,   // SELECT, INSERT, UPDATE or DELETE.
  define,  // CREATE, ALTER or DROP.
  begin,
  commit,
  rollback,
  savepoint,
  release,
  rollback_to,
  set,
  set_transaction,
  set_constraints,
};

enum class Isolation : std::uint8_t { read_committed, repeatable_read, serializable };

struct Statement {
  Command command = Command::query;
  std::shared_ptr<Arena> arena = std::make_shared<Arena>();

  const Query* query = nullptr;
  std::vector<const Query*> writing_with;  // These run to their end even if nothing reads them.
  std::size_t source_count = own_row + 1;
  // An interval's days are folded into its length, though PostgreSQL prints them apart.
  bool mentions_days = false;

  std::optional<Catalog> catalog;  // What DDL leaves, unless it has nothing to do.
  std::vector<std::string> notices;

  std::string name;                  // Of the savepoint or setting; empty in RESET ALL.
  std::optional<std::string> value;  // Of the setting; nothing is its default.
  bool local = false;
  std::optional<Isolation> isolation;
  std::optional<bool> read_only;
  std::optional<bool> deferrable;        // For SET CONSTRAINTS, whether they are to be deferred.
  std::vector<std::string> constraints;  // One empty name stands for all.
};

// Text that holds any number of statements, read by PostgreSQL's own parser. Parsing and binding
// throw SqlError where PostgreSQL would fail, and UnsupportedSql for all that is not modelled.
class ParsedSql {
 public:
  static constexpr std::size_t max_bytes = 100'000;
  static constexpr std::size_t max_operators = 5'000;
  static constexpr std::size_t max_depth = 300;  // Of the parse tree; about 100 operators.

  explicit ParsedSql(std::string_view text);
  ~ParsedSql();

  const std::string& text() const { return text_; }
  std::size_t size() const { return commands_.size(); }
  Command command(std::size_t index) const { return commands_.at(index); }
  // Where a statement's first word is.
  std::size_t offset(std::size_t index) const;

  // The result points into `catalog`'s tables. A NULL parameter's type is `unknown`.
  Statement bind(std::size_t index, const Catalog& catalog, std::span<const Type> parameters) const;

  // Everything in `text` that would be refused, found by going on after each refusal. `catalog`
  // takes on its DDL, and `check` may refuse a statement for reasons of its own.
  static std::vector<UnsupportedSql> survey(const std::string& text, Catalog& catalog,
                                            const std::function<void(const Statement&)>& check);

 private:
  struct Tree;
  std::string text_;
  std::unique_ptr<Tree> tree_;
  std::vector<Command> commands_;
};

}  // namespace lastseat::impl::pgsql
