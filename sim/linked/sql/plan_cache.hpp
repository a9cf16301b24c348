#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {

// A text, parsed once, with each statement's plans for the parameter types seen so far.
class Prepared {
 public:
  explicit Prepared(std::string_view text) : parsed_sql_(text), plans_(parsed_sql_.size()) {}

  const pgsql::ParsedSql& parsed_sql() const { return parsed_sql_; }
  // Plans made for another `edition` of the schema are dropped.
  const Plan& plan(ExecutorContext& context, std::uint64_t edition, std::size_t index,
                   std::span<const Value> parameters);

 private:
  pgsql::ParsedSql parsed_sql_;
  std::vector<std::vector<std::unique_ptr<const Plan>>> plans_;
  std::uint64_t edition_ = 0;
};

// Lies outside any rewindable heap, so a text is parsed once however often `check` goes back.
class PlanCache {
 public:
  PlanCache();

  // Throws as ParsedSql's constructor does.
  Prepared& prepare(const impl::Sql& sql, const Database& database);

 private:
  using Texts = boost::unordered_flat_map<std::uint64_t, std::unique_ptr<Prepared>>;

  std::unique_ptr<Texts> texts_;
};

}  // namespace lastseat::sim::sql
