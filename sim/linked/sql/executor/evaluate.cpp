#include <algorithm>

#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {
namespace {

using Kind = Expr::Kind;

// Folds one operand into an AND, an OR or a COALESCE, and says whether that settles it.
bool settles(Kind kind, Value operand, Value& result) {
  const bool settled =
      !is_null(operand) && (kind == Kind::coalesce || is_true(operand) == (kind == Kind::any_of));
  if (settled || is_null(operand)) result = std::move(operand);
  return settled;
}

// Whether `value` is in a row of a subquery: true, false or, with NULLs, unknown.
Value row_equals(const Cells& value, const Cells& row) {
  Value result = true;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (is_null(value[at]) || is_null(row[at])) {
      result = {};
    } else if (!pgsql::equals(value[at], row[at])) {
      return false;
    }
  }
  return result;
}

bool first_is_less(const Cells& one, const Cells& other) {
  return pgsql::compare(one[0], other[0]) < 0;
}

}  // namespace

const Value& Execution::given(const Expr& expr) const {
  return expr.kind == Kind::column ? current_[expr.source].values[expr.index]
                                   : parameters_[expr.index];
}

// Copies nothing where the value already exists.
const Value& Execution::look(const Expr& expr, Value& scratch) {
  if (expr.kind == Kind::constant) return expr.value;
  if (expr.kind == Kind::column || expr.kind == Kind::parameter) return given(expr);
  return scratch = evaluate(expr);
}

Value Execution::evaluate(const Expr& expr) {
  switch (expr.kind) {
    case Kind::constant: return expr.value;
    case Kind::parameter:
    case Kind::column: return given(expr);
    case Kind::call: return evaluate_call(expr);
    case Kind::all_of:
    case Kind::any_of:
    case Kind::coalesce: return evaluate_logic(expr);
    case Kind::choice: {
      std::size_t at = 0;
      while (at + 1 < expr.arguments.size() && !holds(*expr.arguments[at])) at += 2;
      return evaluate(*expr.arguments[std::min(at + 1, expr.arguments.size() - 1)]);
    }
    case Kind::in_list: return evaluate_list(expr);
    case Kind::scalar_query:
    case Kind::exists:
    case Kind::in_query: read_for(expr).now(); return answer(expr);
    default: throw UnsupportedSql("an aggregate in this place", expr.offset);
  }
}

bool Execution::holds(const Expr& condition) {
  const Exprs& parts = condition.arguments;
  const auto part_holds = [&](const Expr* part) { return holds(*part); };
  if (condition.kind == Kind::all_of) return std::ranges::all_of(parts, part_holds);
  if (condition.kind == Kind::any_of) return std::ranges::any_of(parts, part_holds);
  if (condition.kind != Kind::call || !is_comparison(condition.function))
    return is_true(evaluate(condition));
  Value scratch[2];
  const Value& left = look(*parts[0], scratch[0]);
  const Value& right = look(*parts[1], scratch[1]);
  return !is_null(left) && !is_null(right) &&
         satisfies(condition.function, pgsql::compare(left, right));
}

Value Execution::evaluate_call(const Expr& expr) {
  if (expr.function == Function::transaction_time) return session_.began;
  if (expr.function == Function::is_null) {
    Value scratch;
    return is_null(look(*expr.arguments[0], scratch));
  }
  boost::container::small_vector<Value, 3> values;
  for (const Expr* argument : expr.arguments) values.push_back(evaluate(*argument));
  const std::span<const Value> arguments(values.data(), values.size());
  if (!is_pure(expr.function)) return ask(expr.function, arguments);
  return apply(expr.function, arguments, expr.type, expr.arguments[0]->type);
}

Value Execution::evaluate_logic(const Expr& expr) {
  Value result = expr.kind == Kind::all_of;
  for (const Expr* part : expr.arguments) {
    if (settles(expr.kind, evaluate(*part), result)) break;
  }
  return result;
}

Value Execution::evaluate_list(const Expr& expr) {
  Value scratch[2];
  const Value& value = look(*expr.arguments[0], scratch[0]);
  bool unknown = is_null(value);
  for (const Expr* part : std::span(expr.arguments).subspan(1)) {
    const Value& listed = look(*part, scratch[1]);
    unknown = unknown || is_null(listed);
    if (!is_null(listed) && pgsql::equals(listed, value)) return true;
  }
  return unknown ? Value() : Value(false);
}

// An uncorrelated subquery runs once, so testing a row again after a wait gets the old answer.
Task<bool> Execution::read_for(const Expr& subquery) {
  if (subquery.query->correlated) relation(*subquery.query) = {};
  const bool all = subquery.kind == Kind::in_query;
  return fill(*subquery.query, all ? never : subquery.kind == Kind::exists ? 1 : 2);
}

Value Execution::answer(const Expr& subquery) {
  const std::vector<Cells>& rows = relation(*subquery.query).rows;
  if (subquery.kind == Kind::in_query) return is_among(subquery);
  if (subquery.kind == Kind::exists) return !rows.empty();
  if (rows.size() > 1) throw pgsql::too_many_rows();
  return rows.empty() ? Value() : rows[0][0];
}

Value Execution::is_among(const Expr& subquery) {
  Cells value;
  for (const Expr* part : subquery.arguments) value.push_back(evaluate(*part));
  Relation& found = relation(*subquery.query);
  std::vector<Cells>& rows = found.rows;
  if (value.size() == 1 && !is_null(value[0]) && !rows.empty()) {
    if (!std::exchange(found.sorted, true)) std::ranges::sort(rows, first_is_less);
    if (std::ranges::binary_search(rows, value, first_is_less)) return true;
    return is_null(rows.back()[0]) ? Value() : Value(false);
  }
  Value result = false;
  for (const Cells& row : rows) {
    spend();
    if (settles(Kind::any_of, row_equals(value, row), result)) break;
  }
  return result;
}

Task<Value> Execution::compute(const Expr& expr) {
  Cells arguments;
  if (!expr.waits) co_return evaluate(expr);
  if (expr.kind == Kind::call) {
    co_await project(expr.arguments, arguments);
    if (is_pure(expr.function))
      co_return apply(expr.function, arguments, expr.type, expr.arguments[0]->type);
    co_return co_await ask_waiting(expr.function, arguments);
  }
  if (expr.kind == Kind::in_list ||
      (expr.query && std::ranges::any_of(expr.arguments, &Expr::waits))) {
    throw UnsupportedSql("a lock taken on either side of this IN", expr.offset);
  }
  if (!expr.query) co_return co_await compute_logic(expr);
  co_await read_for(expr);
  co_return answer(expr);
}

Task<Value> Execution::compute_logic(const Expr& expr) {
  const Exprs& parts = expr.arguments;
  Value result = expr.kind == Kind::all_of;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    Value operand = co_await compute(*parts[at]);
    if (expr.kind != Kind::choice) {
      if (settles(expr.kind, std::move(operand), result)) break;
    } else if (at % 2 == 1 || at + 1 == parts.size()) {
      co_return operand;
    } else if (!is_true(operand)) {
      ++at;
    }
  }
  co_return result;
}

Task<Done> Execution::project(const Exprs& values, Cells& row) {
  row.clear();
  if (std::ranges::any_of(values, &Expr::waits)) return project_waiting(values, row);
  row.reserve(values.size());
  for (const Expr* value : values) {
    if (value->kind == Kind::column || value->kind == Kind::parameter) {
      row.push_back(given(*value));
    } else {
      row.push_back(evaluate(*value));
    }
  }
  return Task<Done>();
}

Task<Done> Execution::project_waiting(const Exprs& values, Cells& row) {
  Value computed;
  for (const Expr* value : values) {
    computed = co_await compute(*value);
    row.push_back(computed);
  }
  co_return Done{};
}

Task<bool> Execution::passes(const Block& block) {
  spend();
  if (block.conditions_wait) return passes_waiting(block);
  return Task<bool>(
      std::ranges::all_of(block.conditions, [&](auto* part) { return holds(*part); }));
}

Task<bool> Execution::passes_waiting(const Block& block) {
  Value verdict;
  for (const Expr* condition : block.conditions) {
    verdict = co_await compute(*condition);
    if (!is_true(verdict)) co_return false;
  }
  co_return true;
}

}  // namespace lastseat::sim::sql
