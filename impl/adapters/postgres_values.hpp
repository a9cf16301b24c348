#pragma once

#include <string>
#include <vector>

#include <libpq-fe.h>

#include "impl/ports/sql.hpp"

namespace lastseat::impl::live {

// A statement's parameters, in the arrays that libpq takes. Text and NULL are left for the server
// to type, so that a string can stand for a uuid.
class PostgresParameters {
 public:
  explicit PostgresParameters(const std::vector<Value>& values);
  PostgresParameters(const PostgresParameters&) = delete;

  int count() const { return static_cast<int>(types_.size()); }
  const std::vector<Oid>& types() const { return types_; }
  const char* const* texts() const { return pointers_.data(); }

 private:
  std::vector<Oid> types_;
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

// Reads a result that was asked for in binary. Throws UnsupportedSql for a column of a type that
// Value cannot hold.
Result read_postgres_result(PGresult* result);

}  // namespace lastseat::impl::live
