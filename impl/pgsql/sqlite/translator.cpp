#include "impl/pgsql/sqlite/translator.hpp"

#include <array>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "impl/pgsql/sqlite/bridge.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

std::string sqlite_literal(const Value& value) {
  if (is_null(value)) return "NULL";
  const auto* text = std::get_if<std::string>(&value);
  if (!text)
    return fmt::format(fmt::runtime(number_in(value) < 0 ? "({})" : "{}"), number_in(value));
  return "'" + absl::StrReplaceAll(*text, {{"'", "''"}}) + "'";
}

}  // namespace

std::string Translator::select(const Query& query) {
  if (query.kind == Query::Kind::series) return series(query);
  if (query.kind == Query::Kind::values) {
    std::string names;
    for (std::size_t at = 0; at < query.types.size(); ++at) {
      names += fmt::format("{}column{} AS c{}", at > 0 ? ", " : "", at + 1, at);
    }
    const auto row = [&](const Exprs& values) { return "(" + list(values) + ")"; };
    return fmt::format("SELECT {} FROM (VALUES {})", names, separated(query.rows, ", ", row));
  }
  if (query.kind == Query::Kind::set_operation) {
    return separated(query.arms, " " + query.set_operator + " ",
                     [&](const Query* arm) { return "SELECT * FROM (" + subquery(*arm) + ")"; });
  }
  if (query.writes()) throw UnsupportedSql("a write inside another statement", query.offset);
  const FromClause sources = from(query);
  std::string text = query.distinct ? "SELECT DISTINCT " : "SELECT ";
  text += columns(query.targets);
  text += sources.text + where(query);
  if (!query.group_by.empty()) {
    text +=
        " GROUP BY " + separated(query.group_by, ", ", [&](auto* value) { return key(*value); });
  }
  if (query.having) text += " HAVING " + expression(*query.having);
  if (!sources.ordered) text += order(query.order);
  if (query.limit || query.skip) {
    text += " LIMIT " + (query.limit ? "coalesce(" + expression(*query.limit) + ", -1)" : "-1");
  }
  if (query.skip) text += " OFFSET coalesce(" + expression(*query.skip) + ", 0)";
  return text;
}

std::string Translator::series(const Query& query) {
  const std::string start = expression(*query.rows[0][0]);
  const std::string stop = expression(*query.rows[0][1]);
  const Expr& step = *query.rows[0][2];
  if (step.kind != Expr::Kind::constant || is_null(step.value) || number_in(step.value) == 0) {
    throw UnsupportedSql("generate_series() with this step, in this place,", step.offset);
  }
  return fmt::format(
      "WITH RECURSIVE pg_series(c0, stop) AS (SELECT {0}, {1} UNION ALL SELECT c0 + {2}, stop FROM "
      "pg_series WHERE c0 {3} stop) SELECT c0 FROM pg_series WHERE c0 {3} stop",
      start, stop, expression(step), number_in(step.value) > 0 ? "<=" : ">=");
}

void Translator::join(std::string& clause, const Source& source, const std::string& rows,
                      const char* inner_join) {
  clause += clause.empty() ? " FROM " : source.left_joined ? " LEFT JOIN " : inner_join;
  clause += rows + " AS " + alias(source.id);
  if (source.left_joined) clause += " ON " + all_of(source.on);
}

std::string Translator::where(const Query& query) {
  return query.where.empty() ? "" : " WHERE " + all_of(query.where);
}

std::string Translator::columns(const Exprs& values) {
  std::size_t at = 0;
  return separated(values, ", ",
                   [&](auto* value) { return fmt::format("{} AS c{}", expression(*value), at++); });
}

std::string Translator::list(const Exprs& values) {
  return separated(values, ", ", [&](const Expr* value) { return expression(*value); });
}

std::string Translator::all_of(const Exprs& conditions) {
  return separated(conditions, " AND ", [&](const Expr* value) { return expression(*value); });
}

// A bare integer would be read as a column's position.
std::string Translator::key(const Expr& expr) {
  const std::string text = expression(expr);
  return expr.kind == Expr::Kind::constant ? "coalesce(" + text + ", NULL)" : text;
}

std::string Translator::order(const std::vector<SortKey>& keys) {
  if (keys.empty()) return "";
  return " ORDER BY " + separated(keys, ", ", [&](const SortKey& sorted) {
           return key(*sorted.value) + (sorted.descending ? " DESC" : "") +
                  (sorted.nulls_first ? " NULLS FIRST" : " NULLS LAST");
         });
}

std::string Translator::expression(const Expr& expr) {
  const Exprs& parts = expr.arguments;
  switch (expr.kind) {
    case Expr::Kind::constant: return sqlite_literal(expr.value);
    case Expr::Kind::parameter:
    case Expr::Kind::column: return reference(expr);
    case Expr::Kind::call: return call(expr);
    case Expr::Kind::all_of: return "(" + all_of(parts) + ")";
    case Expr::Kind::any_of:
      return "(" + separated(parts, " OR ", [&](auto* part) { return expression(*part); }) + ")";
    case Expr::Kind::choice: return choice(expr);
    case Expr::Kind::coalesce: return "coalesce(" + list(parts) + ", NULL)";
    case Expr::Kind::in_list: {
      const std::string value = expression(*parts[0]);
      return fmt::format("({} IN ({}))", value, list({parts.begin() + 1, parts.end()}));
    }
    case Expr::Kind::scalar_query:
      return "(SELECT pg_only_row(c0) FROM (SELECT * FROM (" + subquery(*expr.query) +
             ") LIMIT 2))";
    case Expr::Kind::exists: return "EXISTS (" + subquery(*expr.query) + ")";
    case Expr::Kind::in_query: {
      const std::string values = list(parts);
      return fmt::format("(({}) IN ({}))", values, subquery(*expr.query));
    }
    default: return aggregate(expr);
  }
}

std::string Translator::call(const Expr& expr) {
  static constexpr std::array comparisons = {"=", "<>", "<", "<=", ">", ">="};
  const Exprs& parts = expr.arguments;
  if (is_comparison(expr.function) || expr.function == Function::not_distinct) {
    const std::string left = expression(*parts[0]);
    const auto at = static_cast<std::size_t>(expr.function);
    return fmt::format("({} {} {})", left, at < comparisons.size() ? comparisons.at(at) : "IS",
                       expression(*parts[1]));
  }
  if (expr.function == Function::is_null) return "(" + list(parts) + " IS NULL)";
  if (expr.function == Function::logical_not) {
    // In this form SQLite can match it to a partial index.
    if (parts[0]->calls(Function::is_null))
      return "(" + list(parts[0]->arguments) + " IS NOT NULL)";
    return "(NOT " + list(parts) + ")";
  }
  std::string letters(1, type_letter(expr.type));
  for (const Expr* part : parts) letters += type_letter(part->type);
  return fmt::format("{}('{}'{}{})", sqlite_name(expr.function), letters, parts.empty() ? "" : ", ",
                     list(parts));
}

std::string Translator::choice(const Expr& expr) {
  std::string text = "CASE";
  for (std::size_t at = 0; at < expr.arguments.size(); ++at) {
    text += at % 2 == 1 ? " THEN " : at + 1 < expr.arguments.size() ? " WHEN " : " ELSE ";
    text += expression(*expr.arguments[at]);
  }
  return text + " END";
}

std::string Translator::aggregate(const Expr& expr) {
  static constexpr std::array names = {"count",         "sum",        "min",  "max",
                                       "pg_string_agg", "row_number", "rank", "dense_rank"};
  std::string text =
      names.at(static_cast<std::size_t>(expr.function) - static_cast<std::size_t>(Function::count));
  if (expr.function == Function::sum && expr.type == Type::decimal) text = "pg_sum";
  text += (expr.distinct ? "(DISTINCT " : "(") + list(expr.arguments);
  if (expr.function == Function::string_agg) {
    for (const SortKey& sorted : expr.order) {
      text += fmt::format(", {}, {:d}, {:d}", expression(*sorted.value), sorted.descending,
                          sorted.nulls_first);
    }
  }
  text += ")";
  if (expr.filter) text += " FILTER (WHERE " + expression(*expr.filter) + ")";
  if (expr.kind != Expr::Kind::window) return text;
  text += expr.partition.empty() ? " OVER (" : " OVER (PARTITION BY " + list(expr.partition);
  return text + order(expr.order) + ")";
}

}  // namespace lastseat::impl::pgsql
