#pragma once

#include <map>
#include <string>

#include "impl/pgsql/catalog.hpp"
#include "impl/pgsql/sqlite/translator.hpp"

namespace lastseat::impl::pgsql {

// Writes whole statements for tables that SQLite itself stores. Parameter $N becomes ?N.
class FileTranslator : public Translator {
 public:
  std::string statement(const Query& query);
  // The DDL that takes a file from one catalogue to the next.
  std::string migration(const Catalog& before, const Catalog& after);

 private:
  struct Named {
    std::string prefix;
    const Table* table;
  };

  FromClause from(const Query& query) override;
  std::string reference(const Expr& expr) override;
  std::string call(const Expr& expr) override;

  std::string insert(const Query& query);
  std::string assignments(const Query& query);
  std::string index_keys(const Table& table, const Index& index);
  std::string create_table(const Table& table, const Catalog& catalog);
  std::string alter_table(const Table& before, const Table& after, const Catalog& catalog);
  std::string create_index(const Table& table, const Index& index);
  std::string check(const Check& check);

  std::map<std::size_t, Named> tables_;  // By source.
};

}  // namespace lastseat::impl::pgsql
