#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "impl/pgsql/functions.hpp"
#include "impl/pgsql/types.hpp"

// A statement after binding: every name resolved, every expression typed, every cast explicit.
namespace lastseat::impl::pgsql {

struct Query;
struct Table;
struct Expr;
using Exprs = std::vector<const Expr*>;

// Each FROM item of a statement has its own number. This one is the row being checked, in a
// table's constraints and indexes.
inline constexpr std::size_t own_row = 0;
inline constexpr std::size_t max_columns = 100;
// Nodes are shared, as BETWEEN shares its subject, so a short text can mean a vast tree. A node's
// weight counts every path through it.
inline constexpr std::size_t max_weight = 200'000;

struct SortKey {
  const Expr* value = nullptr;
  bool descending = false;
  bool nulls_first = false;
};

struct Expr {
  enum class Kind : std::uint8_t {
    constant,
    parameter,
    column,
    call,
    all_of,
    any_of,
    choice,  // Pairs of condition and result, then the result otherwise.
    coalesce,
    in_list,  // The value, then the list.
    scalar_query,
    exists,
    in_query,  // One argument for each column of the query.
    aggregate,
    window,
  };

  Kind kind = Kind::constant;
  Type type = Type::unknown;
  Function function = Function::equal;
  Exprs arguments;
  Value value;
  std::size_t source = 0;
  std::size_t index = 0;  // Of the column or parameter.
  const Query* query = nullptr;
  // For aggregates and window functions.
  bool distinct = false;
  const Expr* filter = nullptr;
  Exprs partition;
  std::vector<SortKey> order;

  bool was_untyped = false;  // A literal that is text only for want of another type.
  bool waits = false;        // Something inside it may stop at a lock.
  std::size_t weight = 1;
  std::size_t offset = 0;

  bool calls(Function wanted) const { return kind == Kind::call && function == wanted; }
};

// From weakest to strongest.
enum class LockMode : std::uint8_t { key_share, share, no_key_update, update };
enum class WaitPolicy : std::uint8_t { wait, skip, fail };

struct RowLock {
  LockMode mode = LockMode::update;
  WaitPolicy policy = WaitPolicy::wait;
};

// One FROM item: a table or a query.
struct Source {
  std::size_t id = 0;
  const Table* table = nullptr;
  const Query* query = nullptr;
  bool left_joined = false;
  Exprs on;  // Only for a left join: an inner join's conditions are in the WHERE.
};

struct SourceLock {
  std::size_t source = 0;
  RowLock lock;
};

struct Assignment {
  std::size_t column = 0;
  const Expr* value = nullptr;
};

struct OnConflict {
  std::vector<std::size_t> arbiters;  // Positions in the table's indexes.
  bool named_arbiter = false;
  bool updates = false;
  std::size_t excluded = 0;  // The source that stands for the proposed row.
  const Expr* where = nullptr;
};

struct Query {
  enum class Kind : std::uint8_t { select, values, series, set_operation, insert, update, remove };

  Kind kind = Kind::select;
  std::size_t id = 0;
  std::size_t offset = 0;
  // What it yields. For a write, this is the RETURNING list.
  Exprs targets;
  std::vector<std::string> names;
  std::vector<Type> types;

  std::vector<Source> from;  // An UPDATE's or DELETE's own table comes first.
  Exprs where;               // All must hold.
  Exprs group_by;
  const Expr* having = nullptr;
  bool aggregates = false;
  bool windows = false;
  bool distinct = false;
  std::vector<SortKey> order;
  const Expr* limit = nullptr;
  const Expr* skip = nullptr;
  std::vector<SourceLock> row_locks;  // In the order of the clauses, in which they are taken.

  std::vector<Exprs> rows;         // Of VALUES; a series has one: start, stop and step.
  std::string set_operator;        // Such as "UNION ALL".
  std::vector<const Query*> arms;  // Of a set operation.

  // An INSERT makes `new_row` from each row of `from` and writes it to `into`.
  Source into;
  Exprs new_row;
  std::optional<OnConflict> on_conflict;
  std::vector<Assignment> assignments;

  bool named = false;       // It is in a WITH, so it runs once however often it is read.
  bool correlated = false;  // It reads a row of an enclosing query.
  bool waits = false;
  std::size_t weight = 1;

  bool writes() const { return kind >= Kind::insert; }
  bool locks() const { return !row_locks.empty(); }
  // Whether its rows are something other than rows of its sources, filtered and joined.
  bool combines_rows() const {
    return aggregates || windows || distinct || kind == Kind::set_operation;
  }
  const Source& written() const { return kind == Kind::insert ? into : from.front(); }
};

// Owns the nodes, which point at each other.
struct Arena {
  std::deque<Expr> expressions;
  std::deque<Query> queries;
};

using ExprVisitor = std::function<void(const Expr&)>;
using ExprTest = std::function<bool(const Expr&)>;

// These visit direct parts only, and do not enter subqueries.
void for_each_part(const Expr& expr, const ExprVisitor& visit);
void for_each_part(const Query& query, const ExprVisitor& visit);
// The queries directly inside one: in its FROM, its arms and its expressions.
void for_each_subquery(const Query& query, const std::function<void(const Query&)>& visit);

// These look everywhere inside, subqueries included.
bool contains(const Expr& expr, const ExprTest& test);
bool contains(const Query& query, const ExprTest& test);
bool reads_source(const Expr& expr, std::size_t source);
bool has_volatile_call(const Expr& expr);

// Whether two expressions are written alike, with `own_row` in the first standing for `source`.
bool same(const Expr& first, const Expr& second, std::size_t source = own_row);
// Whether rows of `source` that pass all `conditions` surely pass a partial index's predicate.
bool implies(const Exprs& conditions, const Expr& predicate, std::size_t source);

}  // namespace lastseat::impl::pgsql
