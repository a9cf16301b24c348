#include "sim/linked/sql/executor/foreign_keys.hpp"

#include <algorithm>

#include "impl/pgsql/text.hpp"
#include "traces/support/rewindable_heap.hpp"

namespace lastseat::sim::sql {
namespace {

using Action = pgsql::ForeignKey::Action;
using Step = Reference::Step;
using pgsql::identifier;

// Such as `a = $1 AND b = $2`. Without a first parameter, the columns are set to NULL.
std::string equations(const pgsql::Table& table, const pgsql::Positions& columns,
                      const char* separator, std::size_t parameter) {
  return pgsql::separated(columns, separator, [&](std::size_t column) {
    return identifier(table.columns[column].name) + " = " +
           (parameter == 0 ? "NULL" : "$" + std::to_string(parameter++));
  });
}

std::string sql_for(const Reference& reference, Step step) {
  const pgsql::Positions& columns = reference.key->columns;
  const std::string child = identifier(reference.child->name);
  const std::string where = " WHERE " + equations(*reference.child, columns, " AND ", 1);
  if (step == Step::find_parent) {
    return "SELECT 1 FROM " + identifier(reference.parent->name) + " WHERE " +
           equations(*reference.parent, reference.key->parent_columns, " AND ", 1) +
           " LIMIT 1 FOR KEY SHARE";
  }
  if (step == Step::find_child) return "SELECT 1 FROM " + child + where + " LIMIT 1 FOR KEY SHARE";
  if (step == Step::delete_children) return "DELETE FROM " + child + where;
  const std::size_t first = step == Step::move_children ? columns.size() + 1 : 0;
  return "UPDATE " + child + " SET " + equations(*reference.child, columns, ", ", first) + where;
}

const Plan& plan_for(ExecutorContext& context, Reference& reference, Step step) {
  std::unique_ptr<const Plan>& plan = reference.plans.at(static_cast<std::size_t>(step));
  if (plan) return *plan;
  const traces::RewindableHeap::Outside lasting;
  std::vector<pgsql::Type> types;
  for (int copy = 0; copy < 2; ++copy) {
    for (const std::size_t column : reference.key->parent_columns) {
      types.push_back(reference.parent->columns[column].type);
    }
  }
  plan = make_plan(context.database, context.sqlite, pgsql::ParsedSql(sql_for(reference, step)), 0,
                   types);
  return *plan;
}

bool has_null_in(const Version& version, const pgsql::Positions& columns) {
  return std::ranges::any_of(columns, [&](auto at) { return is_null(version.values[at]); });
}

bool differ_in(const Version& one, const Version& other, const pgsql::Positions& columns) {
  return std::ranges::any_of(
      columns, [&](auto at) { return !pgsql::equals(one.values[at], other.values[at]); });
}

// Says whether the step's query found any row.
Task<bool> take_step(ExecutorContext& context, Session& session, std::vector<PendingCheck>& checks,
                     const PendingCheck& check, Step step) {
  Reference& reference = context.foreign_keys.reference(check);
  const pgsql::ForeignKey& key = *reference.key;
  const bool of_parent = check.of == PendingCheck::Of::parent;
  Cells values;
  for (const Version* version : {of_parent ? check.before : nullptr, check.after}) {
    if (!version) continue;
    for (const std::size_t column : of_parent ? key.parent_columns : key.columns) {
      values.push_back(version->values[column]);
    }
  }
  Execution execution(context, session, plan_for(context, reference, step), values, checks,
                      of_parent ? Execution::View::latest : Execution::View::usual);
  impl::Result result;
  co_await execution.run(result);
  session.trail.add(step, result.affected);
  co_return result.affected > 0;
}

Task<Done> protect_children(ExecutorContext& context, Session& session,
                            std::vector<PendingCheck>& checks, const PendingCheck& check) {
  const Reference& reference = context.foreign_keys.reference(check);
  const Action action = check.after ? reference.key->on_update : reference.key->on_delete;
  if (action == Action::cascade || action == Action::set_null) {
    const Step cascade = check.after ? Step::move_children : Step::delete_children;
    const Step step = action == Action::cascade ? cascade : Step::clear_children;
    co_await take_step(context, session, checks, check, step);
    co_return Done{};
  }
  if (action == Action::no_action) {
    const bool replaced = co_await take_step(context, session, checks, check, Step::find_parent);
    if (replaced) co_return Done{};
  }
  const bool orphaned = co_await take_step(context, session, checks, check, Step::find_child);
  if (!orphaned) co_return Done{};
  throw SqlError("23503", "update or delete on table " + in_quotes(reference.parent->name) +
                              " violates foreign key constraint " + in_quotes(reference.key->name) +
                              " on table " + in_quotes(reference.child->name));
}

}  // namespace

void ForeignKeys::load(const pgsql::Catalog& catalog) {
  const traces::RewindableHeap::Outside lasting;  // As their plans are.
  references_.clear();
  for (const auto& table : catalog.tables) {
    if (!table) continue;
    for (const pgsql::ForeignKey& key : table->foreign_keys) {
      references_.push_back({&key, table.get(), catalog.tables[key.parent].get()});
    }
  }
  std::ranges::sort(references_, {},
                    [](const Reference& reference) { return reference.key->serial; });
}

void ForeignKeys::note_write(const Session& session, Version* before, Version* after,
                             std::vector<PendingCheck>& checks) {
  const pgsql::Table* table = &(after ? after : before)->table->definition();
  for (Reference& reference : references_) {
    const pgsql::Positions& columns = reference.key->parent_columns;
    if (reference.parent == table && before && !has_null_in(*before, columns) &&
        (!after || differ_in(*before, *after, columns))) {
      checks.push_back({PendingCheck::Of::parent, reference.key->serial, before, after});
    }
  }
  for (Reference& reference : references_) {
    const pgsql::Positions& columns = reference.key->columns;
    // The check of this transaction's own earlier version may have been skipped.
    if (reference.child == table && after && !has_null_in(*after, columns) &&
        (!before || before->creator.session == &session || differ_in(*before, *after, columns))) {
      checks.push_back({PendingCheck::Of::child, reference.key->serial, before, after});
    }
  }
}

Reference& ForeignKeys::reference(const PendingCheck& check) {
  return *std::ranges::find(references_, check.constraint,
                            [](const Reference& each) { return each.key->serial; });
}

Task<Done> ForeignKeys::enforce(ExecutorContext& context, Session& session, PendingCheck check,
                                std::vector<PendingCheck>& checks) {
  if (check.of == PendingCheck::Of::parent)
    co_return co_await protect_children(context, session, checks, check);
  if (check.after->superseded()) co_return Done{};
  const bool found = co_await take_step(context, session, checks, check, Step::find_parent);
  if (found) co_return Done{};
  throw SqlError("23503", "insert or update on table " + in_quotes(reference(check).child->name) +
                              " violates foreign key constraint " +
                              in_quotes(reference(check).key->name));
}

}  // namespace lastseat::sim::sql
