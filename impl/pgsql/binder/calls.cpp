#include <algorithm>
#include <utility>

#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/ranges.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

struct Signature {
  std::string_view name;
  Function function;
  Type result;
  std::vector<Type> arguments;
};

const std::vector<Signature>& signatures() {
  using enum Type;
  static const std::vector<Signature> all = {
      {"now", Function::transaction_time, timestamptz, {}},
      {"transaction_timestamp", Function::transaction_time, timestamptz, {}},
      {"statement_timestamp", Function::statement_time, timestamptz, {}},
      {"clock_timestamp", Function::clock_time, timestamptz, {}},
      {"gen_random_uuid", Function::random_uuid, uuid, {}},
      {"set_config", Function::set_config, text, {text, text, boolean}},
      {"lower", Function::lower, text, {text}},
      {"upper", Function::upper, text, {text}},
      {"length", Function::length, integer, {text}},
      {"char_length", Function::length, integer, {text}},
      {"left", Function::left, text, {text, integer}},
      {"substr", Function::substring, text, {text, integer}},
      {"substr", Function::substring, text, {text, integer, integer}},
      {"repeat", Function::repeat, text, {text, integer}},
      {"lpad", Function::left_pad, text, {text, integer}},
      {"lpad", Function::left_pad, text, {text, integer, text}},
      {"round", Function::round, decimal, {decimal, integer}},
      {"hashtext", Function::hash_text, integer, {text}},
  };
  return all;
}

std::optional<Function> aggregate_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Function> aggregates[] = {
      {"count", Function::count},
      {"sum", Function::sum},
      {"min", Function::min},
      {"max", Function::max},
      {"bool_and", Function::min},
      {"every", Function::min},
      {"bool_or", Function::max},
      {"string_agg", Function::string_agg},
      {"row_number", Function::row_number},
      {"rank", Function::rank},
      {"dense_rank", Function::dense_rank},
  };
  for (const auto& [known, function] : aggregates) {
    if (known == name) return function;
  }
  return std::nullopt;
}

// `unknown` if the function does not take these arguments.
Type aggregate_type(const Expr& call, const std::string& name, bool star) {
  const Exprs& arguments = call.arguments;
  if (call.function >= Function::row_number) {
    const bool valid =
        arguments.empty() && !star && !call.filter && call.kind == Expr::Kind::window;
    return valid ? Type::bigint : Type::unknown;
  }
  if (call.function == Function::count) {
    return arguments.size() == (star ? 0 : 1) ? Type::bigint : Type::unknown;
  }
  if (call.function == Function::string_agg) {
    const bool valid = arguments.size() == 2 && arguments[0]->type == Type::text &&
                       arguments[1]->type == Type::text && call.kind != Expr::Kind::window &&
                       !call.distinct && call.order.size() <= 8;
    return valid ? Type::text : Type::unknown;
  }
  const Type type = arguments.size() == 1 ? arguments[0]->type : Type::unknown;
  if (call.function == Function::sum) {
    if (is_number(type)) return type < Type::bigint ? Type::bigint : Type::numeric;
    const bool exact = type == Type::decimal && call.kind != Expr::Kind::window;
    return exact || type == Type::interval ? type : Type::unknown;
  }
  if (name != "min" && name != "max") return type == Type::boolean ? type : Type::unknown;
  return type == Type::boolean || type == Type::uuid || !is_sortable(type) ? Type::unknown : type;
}

bool take_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

}  // namespace

const Expr* Binder::function_call(Node node) {
  const std::vector<std::string> path = node["funcname"].texts();
  const std::string& name = path.back();
  if (path.size() > 1 && path[0] != "pg_catalog") refuse("a schema name");
  if (aggregate_named(name)) return aggregate(node, name);
  if (node["over"] || node["agg_order"] || node["agg_filter"])
    refuse("the function " + name + "()");
  node.allow({"funcname", "args", "funcformat"});
  if (name == "make_interval") return make_interval(node);
  if (name == "pg_sleep") return sleep(node);
  Exprs arguments = expressions(node["args"]);
  if (const Expr* of_range = range_call(name, arguments)) return of_range;
  if (name == "round" && arguments.size() == 1 && arguments[0]->type == Type::decimal)
    arguments.push_back(constant(0, Type::integer));
  for (const Signature& signature : signatures()) {
    if (signature.name != name || signature.arguments.size() != arguments.size()) continue;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      arguments[at] = coerce(arguments[at], signature.arguments[at]);
    }
    return call(signature.function, signature.result, arguments);
  }
  if (const Expr* special = special_call(name, arguments)) return special;
  refuse("the function " + name + "()");
}

const Expr* Binder::range_call(const std::string& name, Exprs arguments) {
  if (arguments.size() == 1 && is_range(arguments[0]->type)) {
    if (name == "isempty") return binary("=", arguments[0], constant("empty", Type::unknown));
    if (name != "lower" && name != "upper") return nullptr;
    return call(name == "lower" ? Function::lower_bound : Function::upper_bound,
                element_of(arguments[0]->type), arguments);
  }
  if (arguments.size() == 2) arguments.push_back(constant("[)", Type::text));
  for (const Type type :
       {Type::int4range, Type::int8range, Type::daterange, Type::tsrange, Type::tstzrange}) {
    if (name != name_of(type) || arguments.size() != 3) continue;
    return call(Function::make_range, type,
                {coerce(arguments[0], element_of(type)), coerce(arguments[1], element_of(type)),
                 coerce(arguments[2], Type::text)});
  }
  return nullptr;
}

const Expr* Binder::special_call(const std::string& name, Exprs arguments) {
  if (name == "pg_advisory_unlock_all" && arguments.empty()) {
    return call(Function::advisory_unlock, Type::nothing,
                {constant(advisory::for_session, Type::bigint)});
  }
  if (arguments.empty()) return nullptr;
  const Expr& first = *arguments[0];
  if (name == "abs" && arguments.size() == 1 && is_number(first.type)) {
    return call(Function::absolute, first.type, arguments);
  }
  if (name == "abs" && arguments.size() == 1 && first.type == Type::decimal &&
      !has_volatile_call(first))
    return call(Function::greatest, first.type,
                {&first, binary("-", constant(0, Type::integer), &first)});
  if (name == "mod" && arguments.size() == 2) return binary("%", arguments[0], arguments[1]);
  if (name == "concat" && std::ranges::count(arguments, Type::boolean, &Expr::type) == 0 &&
      std::ranges::count(arguments, Type::character, &Expr::type) == 0) {
    for (const Expr*& part : arguments) part = coerce(part, Type::text, Coercion::assignment);
    return call(Function::concat, Type::text, arguments);
  }
  if (name == "nextval" && arguments.size() == 1 && type_of(first.value) == Type::text) {
    const std::string sequence = lowered(std::get<std::string>(first.value));
    const std::optional<std::size_t> id = catalog_->find_sequence(sequence);
    if (!id) refuse("nextval() of " + in_quotes(sequence) + ", which is not a sequence here,");
    return call(Function::next_value, Type::bigint,
                {constant(static_cast<std::int64_t>(*id), Type::bigint)});
  }
  return advisory_call(name, std::move(arguments));
}

const Expr* Binder::advisory_call(std::string_view name, Exprs arguments) {
  if (!take_prefix(name, "pg_")) return nullptr;
  const bool tries = take_prefix(name, "try_");
  if (!take_prefix(name, "advisory_") || arguments.size() > 2) return nullptr;
  const bool for_session = !take_prefix(name, "xact_");
  const bool unlocks = for_session && !tries && take_prefix(name, "un");
  if (name != "lock" && name != "lock_shared") return nullptr;
  for (const Expr*& key : arguments) {
    key = coerce(key, arguments.size() == 1 ? Type::bigint : Type::integer);
  }
  const std::int64_t flags =
      (for_session ? advisory::for_session : 0) | (name == "lock" ? 0 : advisory::shared);
  arguments.insert(arguments.begin(), constant(flags, Type::bigint));
  if (unlocks) return call(Function::advisory_unlock, Type::boolean, arguments);
  if (tries) return call(Function::try_advisory_lock, Type::boolean, arguments);
  return call(Function::advisory_lock, Type::nothing, arguments);
}

const Expr* Binder::aggregate(Node node, const std::string& name) {
  node.allow({"funcname", "args", "funcformat", "agg_star", "agg_distinct", "agg_filter",
              "agg_order", "over"});
  if (!scope_ || !scope_->allows_aggregates) refuse(name + "() in this clause");
  const Node over = node["over"];
  Expr result{.kind = over ? Expr::Kind::window : Expr::Kind::aggregate,
              .function = *aggregate_named(name),
              .distinct = static_cast<bool>(node["agg_distinct"])};
  scope_->allows_aggregates = false;
  for (const Expr* argument : expressions(node["args"]))
    result.arguments.push_back(settle(argument));
  if (node["agg_filter"]) result.filter = condition(node["agg_filter"]);
  constexpr int default_frame = 1058;
  if (over &&
      (over["frameOptions"].number() != default_frame || result.distinct || node["agg_order"])) {
    refuse("a window frame");
  }
  over.allow({"partitionClause", "orderClause", "frameOptions"});
  result.partition = expressions(over["partitionClause"]);
  result.order = sort_keys(over ? over["orderClause"] : node["agg_order"], false);
  scope_->allows_aggregates = true;
  result.type = aggregate_type(result, name, static_cast<bool>(node["agg_star"]));
  if (result.type == Type::unknown) refuse(name + "() with these arguments");
  const auto own = [&](const Range& range) { return reads_source(result, range.source); };
  const auto any = [](const Expr& part) { return part.kind == Expr::Kind::column; };
  if (scope_->query->correlated && contains(result, any) &&
      std::ranges::none_of(scope_->ranges, own)) {
    refuse("an aggregate of an outer query's columns");
  }
  (over ? scope_->query->windows : scope_->query->aggregates) = true;
  return add(std::move(result));
}

const Expr* Binder::make_interval(Node node) {
  const Expr* total = constant(Duration(0), Type::interval);
  for (const Node& argument : node["args"].items()) {
    const std::string unit = argument.type() == "NamedArgExpr" ? argument["name"].text() : "";
    if (unit != "days" && unit != "hours" && unit != "mins" && unit != "secs") {
      refuse("make_interval() with other arguments than days, hours, mins and secs by name");
    }
    const Expr* one = coerce(constant("1 " + unit, Type::unknown), Type::interval);
    total = binary("+", total, binary("*", one, expression(argument["arg"])));
  }
  return total;
}

const Expr* Binder::sleep(Node node) {
  const std::vector<Node> arguments = node["args"].items();
  if (arguments.size() != 1) refuse("pg_sleep() with these arguments");
  const Node fraction = arguments[0]["fval"];
  const Expr* length =
      fraction
          ? constant(parse_value("0" + fraction["fval"].text(), Type::interval), Type::interval)
          : binary("*", constant(Duration(1'000'000), Type::interval), expression(arguments[0]));
  return call(Function::sleep, Type::nothing, {length});
}

}  // namespace lastseat::impl::pgsql
