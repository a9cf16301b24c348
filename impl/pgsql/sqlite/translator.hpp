#pragma once

#include <string>
#include <vector>

#include "impl/pgsql/tree.hpp"

namespace lastseat::impl::pgsql {

// Writes bound queries as SQLite's SQL, with PostgreSQL's meaning. Source N is called sN, and a
// query's column N is called cN. A subclass says where rows and outside values come from.
class Translator {
 public:
  virtual ~Translator() = default;

  std::string select(const Query& query);
  std::string expression(const Expr& expr);
  std::string list(const Exprs& values);
  std::string all_of(const Exprs& conditions);

 protected:
  struct FromClause {
    std::string text;      // Empty, or begins with " FROM ".
    bool ordered = false;  // The rows already come as ORDER BY asks.
  };

  virtual FromClause from(const Query& query) = 0;
  virtual std::string subquery(const Query& query) { return select(query); }
  // A column or a parameter.
  virtual std::string reference(const Expr& expr) = 0;
  virtual std::string call(const Expr& expr);

  static std::string alias(std::size_t source) { return "s" + std::to_string(source); }
  // Adds a source, whose rows are `rows`, to a FROM clause.
  void join(std::string& clause, const Source& source, const std::string& rows,
            const char* inner_join);
  std::string where(const Query& query);

 private:
  std::string columns(const Exprs& values);
  std::string series(const Query& query);
  std::string key(const Expr& expr);
  std::string order(const std::vector<SortKey>& keys);
  std::string aggregate(const Expr& expr);
  std::string choice(const Expr& expr);
};

}  // namespace lastseat::impl::pgsql
