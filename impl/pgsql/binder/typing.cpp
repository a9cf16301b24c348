#include <algorithm>

#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

bool is_constant(const Expr* expr) { return expr->kind == Expr::Kind::constant; }

// A parameter's type is only a guess from its value, so it gives way to its context.
bool is_flexible(const Expr* expr) {
  return expr->type == Type::unknown ||
         (expr->kind == Expr::Kind::parameter && expr->type == Type::text);
}

bool names_days(const std::string& interval) {
  const std::string text = lowered(interval);
  for (std::size_t at = 1; at < text.size(); ++at) {
    if ((text[at] == 'd' || text[at] == 'w') && text[at - 1] < 'a') return true;
  }
  return false;
}

bool converts(Type from, Type to, Coercion coercion) {
  if (from == Type::nothing || to == Type::nothing) return false;
  const auto counts = [](Type type) { return is_number(type) || type == Type::decimal; };
  const auto pair = [&](Type one, Type other) {
    return std::minmax(from, to) == std::minmax(one, other);
  };
  if (pair(Type::character, Type::text)) return true;
  if (pair(Type::json, Type::jsonb)) return coercion != Coercion::implicit;
  if ((counts(from) && counts(to)) || (is_time(from) && is_time(to))) {
    return from < to || coercion != Coercion::implicit;
  }
  // An interval's text would show its days, which are not kept apart.
  if (to == Type::text) return coercion != Coercion::implicit && from != Type::interval;
  return coercion == Coercion::requested &&
         (from == Type::text || pair(Type::boolean, Type::integer));
}

}  // namespace

void Binder::refuse(const std::string& construct) const {
  throw UnsupportedSql(construct, offset_);
}

// Only the innermost refusal counts, as the outer ones may follow from it.
void Binder::go_past_refusal(const std::function<void()>& step) {
  if (!refusals_) return step();
  const std::size_t known = refusals_->size();
  const std::pair before(conditional_depth_, scope_ && scope_->allows_aggregates);
  try {
    step();
  } catch (const UnsupportedSql& refusal) {
    if (refusals_->size() == known)
      refusals_->push_back(located(refusal, refusal.offset() == 0 ? offset_ : refusal.offset()));
    conditional_depth_ = before.first;
    if (scope_) scope_->allows_aggregates = before.second;
  }
}

const Expr* Binder::add(Expr expr) {
  if (statement_.arena->expressions.size() > 200'000) refuse("a statement this large");
  expr.offset = offset_;
  expr.waits = (expr.kind == Expr::Kind::call && may_wait(expr.function)) ||
               (expr.query && expr.query->waits);
  for_each_part(expr, [&](const Expr& part) {
    expr.waits = expr.waits || part.waits;
    expr.weight += part.weight;
  });
  if (expr.query) expr.weight += expr.query->weight;
  if (expr.weight > max_weight) refuse("an expression this large");
  return &statement_.arena->expressions.emplace_back(std::move(expr));
}

const Expr* Binder::constant(Value value, Type type) {
  return add({.type = type, .value = std::move(value)});
}

const Expr* Binder::column(std::size_t source, std::size_t index, Type type) {
  return add({.kind = Expr::Kind::column, .type = type, .source = source, .index = index});
}

// Folds constants, since PostgreSQL reports their errors even if no row reaches them.
const Expr* Binder::call(Function function, Type type, Exprs arguments) {
  if (!is_pure(function) || !std::ranges::all_of(arguments, is_constant)) {
    return add({Expr::Kind::call, type, function, std::move(arguments)});
  }
  std::vector<Value> values;
  for (const Expr* argument : arguments) values.push_back(argument->value);
  try {
    return constant(apply(function, values, type, arguments[0]->type), type);
  } catch (const SqlError& error) {
    if (conditional_depth_ == 0) throw;
    refuse(std::string("a constant that fails (") + error.what() + ") in a conditional expression");
  }
}

const Expr* Binder::combine(Expr::Kind kind, Type type, Exprs arguments) {
  return add({.kind = kind, .type = type, .arguments = std::move(arguments)});
}

const Expr* Binder::negate(const Expr* condition) {
  return call(Function::logical_not, Type::boolean, {condition});
}

const Expr* Binder::coerce(const Expr* value, Type type, Coercion coercion) {
  if (value->type == type) return value;
  if (type == Type::unknown) return constant({}, type);  // A column whose type was refused.
  if (value->type == Type::unknown) {
    const auto* text = std::get_if<std::string>(&value->value);
    if (!text) return constant({}, type);
    if (type == Type::interval && names_days(*text)) statement_.mentions_days = true;
    return constant(parse_value(*text, type), type);
  }
  const bool guessed = value->kind == Expr::Kind::parameter &&
                       (value->type == Type::text || (is_number(value->type) && is_number(type)));
  if (!converts(value->type, type, guessed ? Coercion::requested : coercion)) {
    refuse("using " + std::string(name_of(value->type)) + " as " + std::string(name_of(type)));
  }
  return call(Function::cast, type, {value});
}

const Expr* Binder::coerce_to_column(const Expr* value, const Column& column) {
  return fitted(coerce(value, column.type, Coercion::assignment), column);
}

const Expr* Binder::fitted(const Expr* value, const Column& column) {
  if (column.max_length == 0 && !column.scale) return value;
  const Expr* length = constant(column.max_length, Type::integer);
  if (column.type == Type::text) return call(Function::fit_varchar, Type::text, {value, length});
  return call(Function::fit, column.type,
              {value, length, constant(column.scale.value_or(0), Type::integer)});
}

const Expr* Binder::sortable(const Expr* value) const {
  if (!is_sortable(value->type))
    refuse("ordering values of type " + std::string(name_of(value->type)));
  return value;
}

const Expr* Binder::settle(const Expr* value) {
  return value->type == Type::unknown ? coerce(value, Type::text) : value;
}

// Gives the values one type. Numbers and times of any width are held alike, and need no cast.
Type Binder::unify(Exprs& values) {
  Type common = Type::unknown;
  for (const Expr* value : values) {
    if (!is_flexible(value)) common = std::max(common, value->type);
  }
  if (common == Type::unknown) common = Type::text;
  if (common == Type::nothing) refuse("using a void value");
  for (const Expr*& value : values) {
    const bool alike =
        (is_number(common) && is_number(value->type)) || (is_time(common) && is_time(value->type));
    if (!alike) value = coerce(value, common);
  }
  return common;
}

Column Binder::type_named(Node type_name) {
  static constexpr std::pair<std::string_view, Type> types[] = {
      {"bool", Type::boolean},        {"int2", Type::smallint},
      {"int4", Type::integer},        {"int8", Type::bigint},
      {"text", Type::text},           {"varchar", Type::text},
      {"numeric", Type::decimal},     {"bpchar", Type::character},
      {"uuid", Type::uuid},           {"date", Type::date},
      {"timestamp", Type::timestamp}, {"timestamptz", Type::timestamptz},
      {"interval", Type::interval},   {"json", Type::json},
      {"jsonb", Type::jsonb},         {"int4range", Type::int4range},
      {"int8range", Type::int8range}, {"daterange", Type::daterange},
      {"tsrange", Type::tsrange},     {"tstzrange", Type::tstzrange},
  };
  type_name.allow({"names", "typmods", "typemod"});
  const std::vector<std::string> path = type_name["names"].texts();
  const std::string& name = path.back();
  const auto* found = std::ranges::find(types, name, [](const auto& entry) { return entry.first; });
  if (found == std::end(types) || (path.size() > 1 && path[0] != "pg_catalog")) {
    type_name.refuse("the type " + name);
  }
  const std::vector<Node> modifiers = type_name["typmods"].items();
  if (modifiers.empty()) return {.type = found->second};
  const std::int64_t length = modifiers[0].number();
  const std::int64_t scale =
      modifiers.size() > 1 ? integer_at(modifiers[1], modifiers[1].offset()) : 0;
  const bool one = modifiers.size() == 1;
  if (name.starts_with("timestamp") && one && length <= 6)
    return {.type = found->second, .scale = length};
  if (name == "numeric" && modifiers.size() <= 2 && length >= 1 && length <= 1000 && scale >= 0)
    return {.type = found->second, .max_length = length, .scale = scale};
  if (!name.ends_with("char") || !one || length < 1 || length > 10'485'760)
    type_name.refuse("this modifier of the type " + name);
  return {.type = found->second, .max_length = length};
}

}  // namespace lastseat::impl::pgsql
