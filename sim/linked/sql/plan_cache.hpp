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
  const std::shared_ptr<const Plan>& plan(ExecutorContext& context, std::uint64_t edition,
                                          std::size_t index, std::span<const Value> parameters);

 private:
  pgsql::ParsedSql parsed_sql_;
  std::vector<std::vector<std::shared_ptr<const Plan>>> plans_;
  std::uint64_t edition_ = 0;
};

class PlanCache {
 public:
  // Throws as ParsedSql's constructor does.
  const std::shared_ptr<Prepared>& prepare(const impl::Sql& sql);

 private:
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<Prepared>> texts_;
};

}  // namespace lastseat::sim::sql
