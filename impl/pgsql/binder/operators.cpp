#include <algorithm>
#include <optional>

#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/ranges.hpp"

namespace lastseat::impl::pgsql {
namespace {

std::optional<Function> operator_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Function> operators[] = {
      {"=", Function::equal},    {"<>", Function::not_equal},
      {"<", Function::less},     {"<=", Function::less_or_equal},
      {">", Function::greater},  {">=", Function::greater_or_equal},
      {"+", Function::add},      {"-", Function::subtract},
      {"*", Function::multiply}, {"/", Function::divide},
      {"%", Function::modulo},
  };
  for (const auto& [known, function] : operators) {
    if (known == name) return function;
  }
  return std::nullopt;
}

Type arithmetic_type(Function function, Type left, Type right) {
  const bool adds = function == Function::add;
  const bool sums = adds || function == Function::subtract;
  const Type wider = std::max(left, right);
  if (std::min(left, right) >= Type::smallint && wider <= Type::decimal)
    return wider == Type::numeric && function == Function::divide ? Type::decimal : wider;
  if (left == Type::date) left = Type::timestamp;
  if (right == Type::date) right = Type::timestamp;
  if (sums && right == Type::interval && (is_time(left) || left == Type::interval)) return left;
  if (adds && left == Type::interval && is_time(right)) return right;
  if (function == Function::subtract && is_time(left) && is_time(right)) return Type::interval;
  const bool scales = function == Function::multiply || function == Function::divide;
  if (scales && left == Type::interval && is_number(right)) return left;
  if (function == Function::multiply && is_number(left) && right == Type::interval) return right;
  return Type::unknown;
}

}  // namespace

const Expr* Binder::operation(Node node) {
  const std::string kind = node["kind"].text();
  const std::string name = node["name"].texts().back();
  const Node left = node["lexpr"];
  const Node right = node["rexpr"];
  if (node["name"].items().size() > 1) refuse("OPERATOR()");
  if (kind == "AEXPR_IN" || kind == "AEXPR_OP_ANY" || kind == "AEXPR_OP_ALL") {
    const bool listed = kind == "AEXPR_IN";
    if (!listed && (right.type() != "A_ArrayExpr" || !right["elements"] ||
                    name != (kind == "AEXPR_OP_ANY" ? "=" : "<>"))) {
      refuse("an array, other than in = ANY (ARRAY[...]),");
    }
    const Expr* found = membership(left, listed ? right.items() : right["elements"].items());
    return name == "=" ? found : negate(found);
  }
  if (kind == "AEXPR_OP" && left.type() == "RowExpr") return row_comparison(name, left, right);
  if (!left) {
    const Expr* value = expression(right);
    const bool counts = is_number(value->type) || value->type == Type::decimal;
    if (name == "+" && counts) return value;
    if (name != "-" || !(counts || value->type == Type::interval)) {
      refuse("the prefix operator " + name + " on " + std::string(name_of(value->type)));
    }
    return arithmetic(Function::subtract, constant(parse_value("0", value->type), value->type),
                      value);
  }
  const Expr* first = expression(left);
  if (kind == "AEXPR_BETWEEN" || kind == "AEXPR_NOT_BETWEEN") {
    const Exprs ends = expressions(right);
    const Expr* within = combine(Expr::Kind::all_of, Type::boolean,
                                 {binary(">=", first, ends[0]), binary("<=", first, ends[1])});
    return kind == "AEXPR_BETWEEN" ? within : negate(within);
  }
  if (right.type() == "List" || kind == "AEXPR_SIMILAR") refuse("SIMILAR TO or BETWEEN SYMMETRIC");
  const Expr* second = expression(right);
  if (kind == "AEXPR_DISTINCT") return negate(comparison(Function::not_distinct, first, second));
  if (kind == "AEXPR_NOT_DISTINCT") return comparison(Function::not_distinct, first, second);
  if (kind != "AEXPR_NULLIF") return binary(name, first, second);
  Exprs pair = {first, second};
  unify(pair);
  return call(Function::null_if, pair[0]->type, pair);
}

const Expr* Binder::binary(const std::string& name, const Expr* left, const Expr* right) {
  if (const std::optional<Function> function = operator_named(name)) {
    return is_comparison(*function) ? comparison(*function, left, right)
                                    : arithmetic(*function, left, right);
  }
  if (name == "&&" || name == "@>")
    return range_test(name == "&&" ? Function::overlaps : Function::includes, left, right);
  if (name == "<@") return range_test(Function::includes, right, left);
  const auto is_text = [&](const Expr* side) {
    return settle(side)->type == Type::text || side->type == Type::character;
  };
  if (name == "||" && (is_text(left) || is_text(right)) && left->type != Type::jsonb &&
      right->type != Type::jsonb) {
    return call(Function::append, Type::text,
                {coerce(left, Type::text, Coercion::assignment),
                 coerce(right, Type::text, Coercion::assignment)});
  }
  if ((name != "~~" && name != "!~~" && name != "~~*" && name != "!~~*") ||
      left->type == Type::character) {
    refuse("the operator " + name + " on " + std::string(name_of(left->type)));
  }
  Exprs texts = {coerce(left, Type::text), coerce(right, Type::text)};
  if (name.ends_with('*')) {
    for (const Expr*& text : texts) text = call(Function::lower, Type::text, {text});
  }
  const Expr* matches = call(Function::like, Type::boolean, texts);
  return name.starts_with('!') ? negate(matches) : matches;
}

const Expr* Binder::comparison(Function function, const Expr* left, const Expr* right) {
  Exprs pair = {left, right};
  if (unify(pair) == Type::json) refuse("comparing values of type json");
  if (function >= Function::less && function <= Function::greater_or_equal) sortable(pair[0]);
  return call(function, Type::boolean, pair);
}

const Expr* Binder::range_test(Function function, const Expr* range, const Expr* other) {
  if (range->type == Type::unknown && is_range(other->type)) range = coerce(range, other->type);
  if (!is_range(range->type)) refuse("&&, @> or <@ on " + std::string(name_of(range->type)));
  const bool element =
      function == Function::includes && other->type != Type::unknown && !is_range(other->type);
  return call(function, Type::boolean,
              {range, coerce(other, element ? element_of(range->type) : range->type)});
}

// A date counts in whole days. Null if this is no sum of that kind.
const Expr* Binder::date_arithmetic(Function function, const Expr* left, const Expr* right) {
  if (function == Function::add && right->type == Type::date) std::swap(left, right);
  if (left->type != Type::date || function > Function::subtract) return nullptr;
  const Expr* day = constant(Duration(std::chrono::days(1)).count(), Type::bigint);
  if (right->type == Type::date && function == Function::subtract)
    return call(Function::divide, Type::integer,
                {call(function, Type::bigint, {left, right}), day});
  if (right->type != Type::smallint && right->type != Type::integer) return nullptr;
  return call(function, Type::date, {left, call(Function::multiply, Type::bigint, {right, day})});
}

const Expr* Binder::row_comparison(const std::string& name, Node left, Node right) {
  const std::optional<Function> function = operator_named(name);
  if (!function || !is_comparison(*function) || right.type() != "RowExpr") left.refuse();
  const Exprs first = expressions(left["args"]);
  const Exprs second = expressions(right["args"]);
  if (first.size() != second.size() || first.empty() || first.size() > 16) left.refuse();
  const Expr* result = comparison(*function, first.back(), second.back());
  for (std::size_t at = first.size() - 1; at-- > 0;) {
    if (has_volatile_call(*first[at]) || has_volatile_call(*second[at])) left.refuse();
    if (name != "<>") {
      const Expr* tied = binary("=", first[at], second[at]);
      result = combine(Expr::Kind::all_of, Type::boolean, {tied, result});
    }
    if (name != "=") {
      const Expr* decided = binary(name == "<>" ? name : name.substr(0, 1), first[at], second[at]);
      result = combine(Expr::Kind::any_of, Type::boolean, {decided, result});
    }
  }
  return result;
}

const Expr* Binder::arithmetic(Function function, const Expr* left, const Expr* right) {
  // An untyped side takes the other's type if that gives an operator, as it does in PostgreSQL.
  const auto guess = [&](const Expr* value, Type other) {
    if (value->type != Type::unknown || other == Type::unknown) return value;
    if (is_time(other) && function == Function::add) return coerce(value, Type::interval);
    const bool scales = other == Type::interval && function >= Function::multiply;
    return coerce(value, scales ? Type::numeric : other);
  };
  left = guess(left, right->type);
  right = guess(right, left->type);
  if (const Expr* days = date_arithmetic(function, left, right)) return days;
  const Type type = arithmetic_type(function, left->type, right->type);
  if (type == Type::unknown) {
    refuse("this arithmetic on " + std::string(name_of(left->type)) + " and " +
           std::string(name_of(right->type)));
  }
  return call(function, type, {left, right});
}

const Expr* Binder::membership(Node value, const std::vector<Node>& list) {
  Exprs parts;
  if (value.type() == "RowExpr") {
    for (const Node& row : list) parts.push_back(row_comparison("=", value, row));
    return combine(Expr::Kind::any_of, Type::boolean, parts);
  }
  parts.push_back(expression(value));
  for (const Node& item : list) parts.push_back(expression(item));
  unify(parts);
  if (parts.size() == 2) return call(Function::equal, Type::boolean, parts);
  return combine(Expr::Kind::in_list, Type::boolean, parts);
}

}  // namespace lastseat::impl::pgsql
