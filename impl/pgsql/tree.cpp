#include "impl/pgsql/tree.hpp"

#include <algorithm>

namespace lastseat::impl::pgsql {
namespace {

// Whether `predicate` compares `subject` with constants, and passes when it equals `value`.
bool passes_with(const Expr& predicate, const Expr& subject, const Value& value,
                 std::size_t source) {
  const bool listed = predicate.kind == Expr::Kind::in_list;
  if (!listed && !(predicate.kind == Expr::Kind::call && is_comparison(predicate.function))) {
    return false;
  }
  if (!same(*predicate.arguments[0], subject, source)) return false;
  return std::any_of(predicate.arguments.begin() + 1, predicate.arguments.end(), [&](auto* other) {
    return other->kind == Expr::Kind::constant && !is_null(other->value) &&
           satisfies(listed ? Function::equal : predicate.function, compare(value, other->value));
  });
}

bool condition_implies(const Expr& condition, const Expr& predicate, std::size_t source) {
  if (same(predicate, condition, source)) return true;
  const Exprs& parts = condition.arguments;
  if (condition.kind == Expr::Kind::all_of) return implies(parts, predicate, source);
  if (condition.kind == Expr::Kind::any_of) {
    return std::ranges::all_of(parts,
                               [&](auto* part) { return implies({part}, predicate, source); });
  }
  const bool compares = condition.kind == Expr::Kind::call && is_comparison(condition.function);
  if (compares && predicate.calls(Function::logical_not) &&
      predicate.arguments[0]->calls(Function::is_null)) {
    const Expr& subject = *predicate.arguments[0]->arguments[0];
    return same(subject, *parts[0], source) || same(subject, *parts[1], source);
  }
  if (!condition.calls(Function::equal) && condition.kind != Expr::Kind::in_list) return false;
  return std::all_of(parts.begin() + 1, parts.end(), [&](auto* choice) {
    return choice->kind == Expr::Kind::constant && !is_null(choice->value) &&
           passes_with(predicate, *parts[0], choice->value, source);
  });
}

}  // namespace

void for_each_part(const Expr& expr, const ExprVisitor& visit) {
  for (const Expr* part : expr.arguments) visit(*part);
  for (const Expr* part : expr.partition) visit(*part);
  for (const SortKey& key : expr.order) visit(*key.value);
  if (expr.filter) visit(*expr.filter);
}

void for_each_part(const Query& query, const ExprVisitor& visit) {
  const auto visit_all = [&](const Exprs& list) {
    for (const Expr* part : list) {
      if (part) visit(*part);
    }
  };
  for (const Source& source : query.from) visit_all(source.on);
  for (const Exprs* list : {&query.where, &query.group_by, &query.new_row}) visit_all(*list);
  for (const Exprs& row : query.rows) visit_all(row);
  for (const Assignment& assignment : query.assignments) visit(*assignment.value);
  for (const SortKey& key : query.order) visit(*key.value);
  visit_all(query.targets);
  visit_all({query.having, query.limit, query.skip,
             query.on_conflict ? query.on_conflict->where : nullptr});
}

void for_each_subquery(const Query& query, const std::function<void(const Query&)>& visit) {
  for (const Source& source : query.from) {
    if (source.query) visit(*source.query);
  }
  for (const Query* arm : query.arms) visit(*arm);
  const ExprVisitor search = [&](const Expr& expr) {
    if (expr.query) visit(*expr.query);
    for_each_part(expr, search);
  };
  for_each_part(query, search);
}

bool contains(const Expr& expr, const ExprTest& test) {
  bool found = test(expr) || (expr.query && contains(*expr.query, test));
  for_each_part(expr, [&](const Expr& part) { found = found || contains(part, test); });
  return found;
}

bool contains(const Query& query, const ExprTest& test) {
  bool found = false;
  for_each_part(query, [&](const Expr& part) { found = found || contains(part, test); });
  for (const Source& source : query.from) {
    // A WITH query stands apart, and may be read from any number of places.
    found = found || (source.query && !source.query->named && contains(*source.query, test));
  }
  for (const Query* arm : query.arms) found = found || contains(*arm, test);
  return found;
}

bool reads_source(const Expr& expr, std::size_t source) {
  return contains(expr, [&](const Expr& part) {
    return part.kind == Expr::Kind::column && part.source == source;
  });
}

bool has_volatile_call(const Expr& expr) {
  return contains(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::call && is_volatile(part.function);
  });
}

bool same(const Expr& first, const Expr& second, std::size_t source) {
  const bool column = first.kind == Expr::Kind::column;
  return first.kind == second.kind && first.type == second.type &&
         first.function == second.function && first.value == second.value &&
         (column && first.source == own_row ? source : first.source) == second.source &&
         first.index == second.index && first.query == second.query &&
         first.distinct == second.distinct && first.filter == second.filter &&
         (&first == &second ||
          (first.kind != Expr::Kind::window && first.order.empty() && second.order.empty())) &&
         std::ranges::equal(first.arguments, second.arguments,
                            [&](auto* one, auto* other) { return same(*one, *other, source); });
}

bool implies(const Exprs& conditions, const Expr& predicate, std::size_t source) {
  const auto implied = [&](const Expr* part) { return implies(conditions, *part, source); };
  if (predicate.kind == Expr::Kind::all_of)
    return std::ranges::all_of(predicate.arguments, implied);
  if (predicate.kind == Expr::Kind::any_of && std::ranges::any_of(predicate.arguments, implied)) {
    return true;
  }
  return std::ranges::any_of(conditions, [&](auto* condition) {
    return condition_implies(*condition, predicate, source);
  });
}

}  // namespace lastseat::impl::pgsql
