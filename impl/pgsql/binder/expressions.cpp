#include <algorithm>
#include <charconv>
#include <utility>

#include <absl/strings/numbers.h>

#include "impl/pgsql/binder/binder.hpp"

namespace lastseat::impl::pgsql {
namespace {

void flatten_conditions(const Expr* condition, Exprs& conditions) {
  if (condition->kind != Expr::Kind::all_of) return conditions.push_back(condition);
  for (const Expr* part : condition->arguments) flatten_conditions(part, conditions);
}

SqlError ambiguous_column(const std::string& name) {
  return {"42702", "column reference " + in_quotes(name) + " is ambiguous"};
}

}  // namespace

const Expr* Binder::expression(Node node) {
  const std::size_t outer = std::exchange(offset_, node.offset());
  try {
    const Expr* bound = nullptr;
    go_past_refusal([&] { bound = dispatch(node); });
    offset_ = outer;
    return bound ? bound : constant({}, Type::unknown);
  } catch (const UnsupportedSql& refusal) {
    // Value parsers throw with no offset, so the expression's is added here.
    if (refusal.offset() != 0) throw;
    throw located(refusal, node.offset());
  }
}

const Expr* Binder::dispatch(Node node) {
  const std::string_view type = node.type();
  if (type == "A_Const") return literal(node);
  if (type == "ParamRef") return parameter(node);
  if (type == "ColumnRef") return column_reference(node);
  if (type == "A_Expr") return operation(node);
  if (type == "BoolExpr") return logic(node);
  if (type == "TypeCast") return cast(node);
  if (type == "FuncCall") return function_call(node);
  if (type == "SubLink") return subquery(node);
  if (type == "CaseExpr") return choice(node);
  if (type == "NullTest" || type == "BooleanTest") return truth_test(node);
  if (type == "CoalesceExpr") {
    ++conditional_depth_;
    Exprs values = expressions(node["args"]);
    --conditional_depth_;
    const Type common = unify(values);
    return combine(Expr::Kind::coalesce, common, values);
  }
  if (type == "MinMaxExpr") {
    Exprs values = expressions(node["args"]);
    const Type common = unify(values);
    sortable(values[0]);
    return call(node["op"].text() == "IS_LEAST" ? Function::least : Function::greatest, common,
                values);
  }
  if (type != "SQLValueFunction") node.refuse();
  const std::string name = node["op"].text().substr(std::string_view("SVFOP_").size());
  if (name == "CURRENT_TIMESTAMP") return call(Function::transaction_time, Type::timestamptz, {});
  if (name == "LOCALTIMESTAMP") return call(Function::transaction_time, Type::timestamp, {});
  if (name == "CURRENT_DATE")
    return call(Function::cast, Type::date,
                {call(Function::transaction_time, Type::timestamptz, {})});
  refuse(name);
}

Exprs Binder::expressions(Node list) {
  Exprs bound;
  for (const Node& item : list.items()) bound.push_back(expression(item));
  return bound;
}

const Expr* Binder::condition(Node node) { return coerce(expression(node), Type::boolean); }

void Binder::add_conditions(Node node, Exprs& conditions) {
  if (node) flatten_conditions(condition(node), conditions);
}

// libpg_query 15-4.0 leaves out a negative integer as if it were zero, so read the text again.
std::int64_t Binder::integer_at(Node node, std::size_t offset) const {
  if (const std::int64_t number = node.number(); number != 0) return number;
  const std::size_t start = text_.find_first_not_of("+-( \t\r\n", offset);
  std::int64_t number = 0;
  if (start == std::string_view::npos ||
      text_.substr(offset, start - offset).find("--") != std::string_view::npos ||
      std::from_chars(text_.begin() + start, text_.end(), number).ec != std::errc{}) {
    node.refuse("this way of writing a number");
  }
  return -number;
}

const Expr* Binder::literal(Node node) {
  if (node["isnull"]) return constant({}, Type::unknown);
  if (node["sval"]) return constant(node.text(), Type::unknown);
  if (node["boolval"])
    return constant(static_cast<bool>(node["boolval"]["boolval"]), Type::boolean);
  if (node["ival"]) return constant(integer_at(node, node.offset()), Type::integer);
  if (!node["fval"]) refuse("a bit string");
  const std::string text = node["fval"]["fval"].text();
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(text, &number))
    return constant(parse_value(text, Type::decimal), Type::decimal);
  return constant(number, std::in_range<std::int32_t>(number) ? Type::integer : Type::bigint);
}

const Expr* Binder::parameter(Node node) {
  const auto number = static_cast<std::size_t>(node["number"].number());
  if (number < 1 || number > parameters_.size()) {
    throw SqlError("42P02", "there is no parameter $" + std::to_string(number));
  }
  const Type type = parameters_[number - 1];
  if (type == Type::unknown) return constant({}, type);
  return add({.kind = Expr::Kind::parameter, .type = type, .index = number - 1});
}

const Expr* Binder::column_reference(Node node) {
  const std::vector<std::string> path = node["fields"].texts();
  const std::string& name = path.back();
  if (path.size() > 2) refuse("a schema name");
  if (name.empty()) refuse("* inside an expression");
  bool names_range = false;
  for (const Scope* scope = scope_; scope; scope = scope->outer) {
    const auto range = std::ranges::find(scope->ranges, path[0], &Range::name);
    names_range = names_range || range != scope->ranges.end();
    if (scope->hidden) continue;
    const Expr* found = nullptr;
    if (path.size() == 1) {
      if (std::ranges::count(scope->columns, name, &NamedColumn::name) > 1)
        throw ambiguous_column(name);
      const auto match = std::ranges::find(scope->columns, name, &NamedColumn::name);
      if (match != scope->columns.end()) found = match->value;
    } else if (range != scope->ranges.end()) {
      if (std::ranges::count(range->columns, name) > 1) throw ambiguous_column(name);
      const auto at = static_cast<std::size_t>(std::ranges::find(range->columns, name) -
                                               range->columns.begin());
      if (at == range->columns.size()) break;
      found = column(range->source, at, range->types[at]);
    }
    if (!found) continue;
    for (const Scope* inner = scope_; inner != scope; inner = inner->outer) {
      if (inner->query) inner->query->correlated = true;
    }
    return found;
  }
  for (const auto* system : {"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}) {
    if (name == system) refuse("the system column " + name);
  }
  if (path.size() == 2)
    refuse("the name " + path[0] + "." + name + ", which is not a column here,");
  if (names_range) refuse("a whole row as a value");
  throw SqlError("42703", "column " + in_quotes(name) + " does not exist");
}

const Expr* Binder::cast(Node node) {
  const Column target = type_named(node["typeName"]);
  const Node inner = node["arg"];
  const std::vector<Node> arguments = inner["args"].items();
  // extract() returns a fraction, so it is supported only under a cast to an integer.
  if (is_number(target.type) && inner["funcname"] &&
      inner["funcname"].texts().back() == "extract" && arguments.size() == 2 &&
      arguments[0].text() == "epoch") {
    const Expr* time = expression(arguments[1]);
    if (is_time(time->type) || time->type == Type::interval) {
      return call(Function::whole_seconds, target.type, {time});
    }
  }
  const Expr* value = coerce(expression(inner), target.type, Coercion::requested);
  if (target.max_length == 0 || target.scale) return fitted(value, target);
  // Unlike an assignment, a cast cuts off what is too long.
  const Expr* cut = call(Function::left, Type::text,
                         {coerce(value, Type::text), constant(target.max_length, Type::integer)});
  return target.type == Type::text ? cut : fitted(coerce(cut, target.type), target);
}

const Expr* Binder::logic(Node node) {
  const std::string kind = node["boolop"].text();
  Exprs parts;
  ++conditional_depth_;
  for (const Node& part : node["args"].items()) parts.push_back(condition(part));
  --conditional_depth_;
  if (kind == "NOT_EXPR") return negate(parts[0]);
  return combine(kind == "AND_EXPR" ? Expr::Kind::all_of : Expr::Kind::any_of, Type::boolean,
                 parts);
}

const Expr* Binder::truth_test(Node node) {
  const std::string test = node["nulltesttype"].text() + node["booltesttype"].text();
  const Expr* value =
      test.ends_with("NULL") ? settle(expression(node["arg"])) : condition(node["arg"]);
  const Expr* result = test.ends_with("NULL") || test.ends_with("UNKNOWN")
                           ? call(Function::is_null, Type::boolean, {value})
                           : comparison(Function::not_distinct, value,
                                        constant(test.ends_with("TRUE"), Type::boolean));
  return test.starts_with("IS_NOT") ? negate(result) : result;
}

const Expr* Binder::choice(Node node) {
  const Expr* subject = node["arg"] ? settle(expression(node["arg"])) : nullptr;
  if (subject && has_volatile_call(*subject)) refuse("CASE on a volatile function");
  Exprs tests;
  Exprs results;
  ++conditional_depth_;
  for (const Node& arm : node["args"].items()) {
    tests.push_back(subject ? comparison(Function::equal, subject, expression(arm["expr"]))
                            : condition(arm["expr"]));
    results.push_back(expression(arm["result"]));
  }
  results.push_back(node["defresult"] ? expression(node["defresult"])
                                      : constant({}, Type::unknown));
  --conditional_depth_;
  const Type type = unify(results);
  Exprs parts;
  for (std::size_t arm = 0; arm < tests.size(); ++arm) {
    parts.insert(parts.end(), {tests[arm], results[arm]});
  }
  parts.push_back(results.back());
  return combine(Expr::Kind::choice, type, parts);
}

const Expr* Binder::subquery(Node node) {
  if (!scope_ || !scope_->query) refuse("a subquery in a table's definition");
  const std::string kind = node["subLinkType"].text();
  const Query* inner = query(node["subselect"]);
  if (kind == "EXISTS_SUBLINK") {
    return add({.kind = Expr::Kind::exists, .type = Type::boolean, .query = inner});
  }
  if (kind == "EXPR_SUBLINK") {
    if (inner->types.size() != 1) throw SqlError("42601", "subquery must return only one column");
    return add({.kind = Expr::Kind::scalar_query, .type = inner->types[0], .query = inner});
  }
  const std::string name = node["operName"] ? node["operName"].texts().back() : "=";
  const bool excludes = kind == "ALL_SUBLINK" && name == "<>";
  if (!excludes && !(kind == "ANY_SUBLINK" && name == "=")) {
    refuse(kind == "ARRAY_SUBLINK" ? "an array" : "a subquery compared by ANY or ALL with " + name);
  }
  const Node tested = node["testexpr"];
  Exprs values =
      tested.type() == "RowExpr" ? expressions(tested["args"]) : Exprs{expression(tested)};
  if (values.size() != inner->types.size()) refuse("IN with unequal numbers of columns");
  for (std::size_t at = 0; at < values.size(); ++at) {
    Exprs pair = {values[at], constant({}, inner->types[at])};
    unify(pair);
    if (pair[1]->type != inner->types[at]) {
      refuse("IN between " + std::string(name_of(values[at]->type)) + " and a query of " +
             std::string(name_of(inner->types[at])));
    }
    values[at] = pair[0];
  }
  const Expr* found = add(
      {.kind = Expr::Kind::in_query, .type = Type::boolean, .arguments = values, .query = inner});
  return excludes ? negate(found) : found;
}

}  // namespace lastseat::impl::pgsql
