#include "sim/linked/sql/plan_cache.hpp"

#include <algorithm>

#include "traces/support/rewindable_heap.hpp"

namespace lastseat::sim::sql {

using Outside = traces::RewindableHeap::Outside;

const Plan& Prepared::plan(ExecutorContext& context, std::uint64_t edition, std::size_t index,
                           std::span<const Value> parameters) {
  const Outside lasting;
  if (std::exchange(edition_, edition) != edition) {
    for (auto& plans : plans_) plans.clear();
  }
  for (const std::unique_ptr<const Plan>& plan : plans_[index]) {
    if (std::ranges::equal(plan->parameters, parameters, {}, {}, pgsql::type_of)) return *plan;
  }
  std::vector<pgsql::Type> types;
  for (const Value& value : parameters) types.push_back(pgsql::type_of(value));
  return *plans_[index].emplace_back(
      make_plan(context.database, context.sqlite, parsed_sql_, index, types));
}

PlanCache::PlanCache() {
  const Outside lasting;
  texts_ = std::make_unique<Texts>();
}

Prepared& PlanCache::prepare(const impl::Sql& sql, const Database& database) {
  constexpr std::size_t max_texts = 4096;
  // A text whose hash is taken has the next free number.
  std::uint64_t key = sql.hash();
  for (auto found = texts_->find(key); found != texts_->end(); found = texts_->find(++key)) {
    if (found->second->parsed_sql().text() == sql.text()) return *found->second;
  }
  const Outside lasting;
  // A session that waits is still using its plan.
  if (texts_->size() >= max_texts &&
      std::ranges::count(database.sessions, true, &Session::busy) == 1)
    texts_->clear();
  return *texts_->emplace(key, std::make_unique<Prepared>(sql.text())).first->second;
}

}  // namespace lastseat::sim::sql
