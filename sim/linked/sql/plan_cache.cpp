#include "sim/linked/sql/plan_cache.hpp"

#include <algorithm>

namespace lastseat::sim::sql {

const std::shared_ptr<const Plan>& Prepared::plan(ExecutorContext& context, std::uint64_t edition,
                                                  std::size_t index,
                                                  std::span<const Value> parameters) {
  if (std::exchange(edition_, edition) != edition) plans_.assign(parsed_sql_.size(), {});
  for (const std::shared_ptr<const Plan>& plan : plans_[index]) {
    if (std::ranges::equal(plan->parameters, parameters, {}, {}, pgsql::type_of)) return plan;
  }
  std::vector<pgsql::Type> types;
  for (const Value& value : parameters) types.push_back(pgsql::type_of(value));
  return plans_[index].emplace_back(
      make_plan(context.database, context.sqlite, parsed_sql_, index, types));
}

const std::shared_ptr<Prepared>& PlanCache::prepare(const impl::Sql& sql) {
  constexpr std::size_t max_texts = 4096;
  const auto found = texts_.find(sql.hash());
  if (found != texts_.end() && found->second->parsed_sql().text() == sql.text())
    return found->second;
  auto prepared = std::make_shared<Prepared>(sql.text());
  if (texts_.size() == max_texts) texts_.clear();
  return texts_[sql.hash()] = std::move(prepared);
}

}  // namespace lastseat::sim::sql
