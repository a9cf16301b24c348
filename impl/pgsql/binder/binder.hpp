#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "impl/pgsql/binder/node.hpp"
#include "impl/pgsql/catalog.hpp"
#include "impl/pgsql/parsed_sql.hpp"

namespace lastseat::impl::pgsql {

// A FROM item as names see it.
struct Range {
  std::string name;
  std::size_t source = 0;
  std::vector<std::string> columns;
  std::vector<Type> types;
};

Range range_of(const Table& table, const std::string& name, std::size_t source);

struct NamedColumn {
  std::string name;
  const Expr* value = nullptr;
};

// The names that one query brings, for as long as it is being bound.
class Scope {
 public:
  Scope(Scope*& innermost, Query* query) : outer(innermost), query(query), innermost_(innermost) {
    innermost = this;
  }
  ~Scope() { innermost_ = outer; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  Scope* outer;
  Query* query;
  std::vector<Range> ranges;
  std::vector<NamedColumn> columns;  // What `*` and bare names mean.
  std::vector<std::pair<std::string, const Query*>> with;
  bool hidden = false;  // A subquery in FROM cannot see its neighbours.
  bool allows_aggregates = false;

 private:
  Scope*& innermost_;
};

// How far a value may be converted without being asked, as in PostgreSQL's pg_cast.
enum class Coercion : std::uint8_t { implicit, assignment, requested };

// Turns one parsed statement into a typed tree. Each group of members has a file of its own.
class Binder {
 public:
  // With `refusals`, it notes each there and goes on, and what it binds must not be run.
  Binder(const Catalog& catalog, std::string_view text, std::span<const Type> parameters,
         Statement& statement, std::vector<UnsupportedSql>* refusals = nullptr)
      : catalog_(&catalog),
        text_(text),
        parameters_(parameters),
        statement_(statement),
        refusals_(refusals) {}

  const Query* query(Node node);  // queries.cpp
  void define(Node node);         // schema.cpp
  void control(Node node);        // control.cpp

 private:
  // typing.cpp
  const Expr* add(Expr expr);
  const Expr* constant(Value value, Type type);
  const Expr* column(std::size_t source, std::size_t index, Type type);
  const Expr* call(Function function, Type type, Exprs arguments);
  const Expr* combine(Expr::Kind kind, Type type, Exprs arguments);
  const Expr* negate(const Expr* condition);
  const Expr* coerce(const Expr* value, Type type, Coercion coercion = Coercion::implicit);
  const Expr* coerce_to_column(const Expr* value, const Column& column);
  const Expr* fitted(const Expr* value, const Column& column);
  const Expr* sortable(const Expr* value) const;
  const Expr* settle(const Expr* value);
  Type unify(Exprs& values);
  Column type_named(Node type_name);
  [[noreturn]] void refuse(const std::string& construct) const;
  void go_past_refusal(const std::function<void()>& step);

  // expressions.cpp
  const Expr* expression(Node node);
  const Expr* dispatch(Node node);
  Exprs expressions(Node list);
  const Expr* condition(Node node);
  void add_conditions(Node node, Exprs& conditions);
  const Expr* literal(Node node);
  std::int64_t integer_at(Node node, std::size_t offset) const;
  const Expr* parameter(Node node);
  const Expr* column_reference(Node node);
  const Expr* cast(Node node);
  const Expr* logic(Node node);
  const Expr* truth_test(Node node);
  const Expr* choice(Node node);
  const Expr* subquery(Node node);

  // operators.cpp
  const Expr* operation(Node node);
  const Expr* binary(const std::string& name, const Expr* left, const Expr* right);
  const Expr* comparison(Function function, const Expr* left, const Expr* right);
  const Expr* row_comparison(const std::string& name, Node left, Node right);
  const Expr* arithmetic(Function function, const Expr* left, const Expr* right);
  const Expr* date_arithmetic(Function function, const Expr* left, const Expr* right);
  const Expr* range_test(Function function, const Expr* range, const Expr* other);
  const Expr* membership(Node value, const std::vector<Node>& list);

  // calls.cpp
  const Expr* function_call(Node node);
  const Expr* special_call(const std::string& name, Exprs arguments);
  const Expr* range_call(const std::string& name, Exprs arguments);
  const Expr* advisory_call(std::string_view name, Exprs arguments);
  const Expr* aggregate(Node node, const std::string& name);
  const Expr* make_interval(Node node);
  const Expr* sleep(Node node);

  // sources.cpp
  const Table& table_named(Node relation) const;
  Source table_source(Node relation);
  void add_range(Node alias, Range range);
  void add_source(Node node);
  void add_query_source(const Query& query, Node alias, const std::string& name);
  void add_join(Node node);
  void merge_columns(Node names, std::size_t first, std::size_t middle, Exprs& conditions);
  const Query* series(Node node);
  void add_locks(Node clause);
  void add_with(Node clause);

  // queries.cpp
  Query& new_query(Query::Kind kind);
  const Query* finish(Query& query);
  Query& select(Node node, std::span<const Column* const> wanted = {});
  Query& compound(Node node);
  Query& values(Node lists);
  void add_target(const std::string& name, const Expr* value);
  void add_targets(Node list, std::span<const Column* const> wanted = {});
  const Expr* output_or_expression(Node node, bool prefer_output);
  std::vector<SortKey> sort_keys(Node list, bool of_output);
  void add_order_and_limit(Node node);
  void check_grouping(const Query& query);
  void use_indexes_for_extremes(Query& query);

  // writes.cpp
  const Query* insert(Node node);
  void add_insert_values(Node node, const std::vector<const Column*>& columns);
  const Query* change(Node node);
  const Expr* default_for(const Column& column);
  const Expr* value_for(Node node, const Column& column, bool inserting);
  void add_assignments(Node list, const Table& table);
  void add_on_conflict(Node clause, const Table& table);
  Positions arbiters(Node infer, const Table& table);

  // schema.cpp and constraints.cpp
  Table& edit(const Table& table);
  bool is_new(const std::string& name, Node statement);
  void create_table(Node node);
  void alter_table(Node node);
  void create_index(Node node);
  std::size_t create_sequence(Sequence sequence, Node options);
  void drop(Node node);
  void drop_tables(const Positions& dropped, Node node);
  void add_elements(Table& table, const std::vector<Node>& elements);
  void add_column(Table& table, Node node);
  void add_index(Table& table, const Index& index);
  void add_key(Table& table, Node node, const std::vector<std::string>& names, Deferral deferral);
  void add_exclusion(Table& table, Node node, Deferral deferral);
  void add_check(Table& table, Node node);
  void add_foreign_key(Table& table, Node node, const std::vector<std::string>& names,
                       Deferral deferral);
  const Expr* row_expression(const Table& table, Node node);
  const Expr* index_key(const Table& table, Node element);
  std::string free_name(const Table& table, const std::string& columns, const std::string& label);

  const Catalog* catalog_;
  std::string_view text_;
  std::span<const Type> parameters_;
  Statement& statement_;
  std::vector<UnsupportedSql>* refusals_;
  Scope* scope_ = nullptr;
  std::size_t offset_ = 0;  // Of the expression being bound.
  int conditional_depth_ = 0;
};

}  // namespace lastseat::impl::pgsql
