#include "impl/pgsql/sqlite/bridge.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <sqlite3.h>

#include "impl/pgsql/decimal.hpp"

namespace lastseat::impl::pgsql {
namespace {

constexpr std::string_view type_letters = "?bsilnNctuDpzdjJ12345v";

constexpr std::pair<Function, std::string_view> function_names[] = {
    {Function::add, "add"},
    {Function::subtract, "subtract"},
    {Function::multiply, "multiply"},
    {Function::divide, "divide"},
    {Function::modulo, "modulo"},
    {Function::absolute, "absolute"},
    {Function::like, "like"},
    {Function::lower, "lower"},
    {Function::upper, "upper"},
    {Function::length, "length"},
    {Function::left, "left"},
    {Function::substring, "substring"},
    {Function::repeat, "repeat"},
    {Function::left_pad, "left_pad"},
    {Function::hash_text, "hash_text"},
    {Function::cast, "cast"},
    {Function::fit_varchar, "fit_varchar"},
    {Function::whole_seconds, "whole_seconds"},
    {Function::row_limit, "row_limit"},
    {Function::fit, "fit"},
    {Function::round, "round"},
    {Function::overlaps, "overlaps"},
    {Function::includes, "includes"},
    {Function::lower_bound, "lower_bound"},
    {Function::upper_bound, "upper_bound"},
    {Function::make_range, "make_range"},
    {Function::null_if, "null_if"},
    {Function::least, "least"},
    {Function::greatest, "greatest"},
    {Function::append, "append"},
    {Function::concat, "concat"},
    {Function::transaction_time, "transaction_time"},
    {Function::statement_time, "statement_time"},
    {Function::clock_time, "clock_time"},
    {Function::next_value, "next_value"},
    {Function::random_uuid, "random_uuid"},
    {Function::set_config, "set_config"},
    {Function::try_advisory_lock, "try_advisory_lock"},
    {Function::advisory_unlock, "advisory_unlock"},
    {Function::advisory_lock, "advisory_lock"},
    {Function::sleep, "sleep"},
};

Value read_untyped(sqlite3_value* value) {
  return read_value(value, sqlite3_value_type(value) == SQLITE_TEXT ? Type::text : Type::bigint);
}

// An aggregate's rows so far. SQLite keeps the pointer, and always calls the final function.
using Gathered = std::vector<std::vector<Value>>;

Gathered*& gathered_by(sqlite3_context* context) {
  return *static_cast<Gathered**>(sqlite3_aggregate_context(context, sizeof(void*)));
}

void gather(sqlite3_context* context, int count, sqlite3_value** arguments) {
  Gathered*& rows = gathered_by(context);
  if (!rows) rows = new Gathered;
  std::transform(arguments, arguments + count, std::back_inserter(rows->emplace_back()),
                 read_untyped);
}

// SQLite would take a scalar subquery's first row and ignore the others.
void finish_only_row(sqlite3_context* context) {
  const std::unique_ptr<Gathered> rows(gathered_by(context));
  const bool single = static_cast<SqliteBridge*>(sqlite3_user_data(context))->attempt([&] {
    if (rows && rows->size() > 1) throw too_many_rows();
    return_value(context, rows ? rows->front().front() : Value());
  });
  if (!single) sqlite3_result_error(context, "more than one row", -1);
}

void finish_decimal_sum(sqlite3_context* context) {
  const std::unique_ptr<Gathered> rows(gathered_by(context));
  if (!rows) return;
  const bool summed = static_cast<SqliteBridge*>(sqlite3_user_data(context))->attempt([&] {
    std::erase_if(*rows, [](const auto& row) { return is_null(row[0]); });
    Decimal sum;
    for (const auto& row : *rows) sum = calculate(Function::add, sum, Decimal::of(row[0]));
    if (!rows->empty()) return_value(context, sum.value());
  });
  if (!summed) sqlite3_result_error(context, "the sum is too large", -1);
}

// Each row is the text, the separator, then for each sort key: value, descending, NULLs first.
void finish_string_agg(sqlite3_context* context) {
  const std::unique_ptr<Gathered> rows(gathered_by(context));
  if (!rows) return;
  std::erase_if(*rows, [](const auto& row) { return is_null(row[0]); });
  std::ranges::sort(*rows, [](const auto& one, const auto& other) {
    for (std::size_t at = 2; at < one.size(); at += 3) {
      const int order =
          compare(one[at], other[at], number_in(one[at + 1]) != 0, number_in(one[at + 2]) != 0);
      if (order != 0) return order < 0;
    }
    return one < other;
  });
  std::string text;
  for (const auto& row : *rows) {
    if (&row != rows->data()) text += format_value(row[1], Type::text);
    text += format_value(row[0], Type::text);
  }
  if (!rows->empty()) return_value(context, text);
}

}  // namespace

void bind_value(sqlite3_stmt* statement, int position, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC,
                        SQLITE_UTF8);
  } else if (is_null(value)) {
    sqlite3_bind_null(statement, position);
  } else {
    sqlite3_bind_int64(statement, position, number_in(value));
  }
}

Value read_value(sqlite3_value* value, Type type) {
  if (sqlite3_value_type(value) == SQLITE_NULL) return {};
  if (!is_held_as_text(type)) return from_number(sqlite3_value_int64(value), type);
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return std::string(text, static_cast<std::size_t>(sqlite3_value_bytes(value)));
}

Value read_column(sqlite3_stmt* statement, int column, Type type) {
  return read_value(sqlite3_column_value(statement, column), type);
}

void return_value(sqlite3_context* context, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else if (is_null(value)) {
    sqlite3_result_null(context);
  } else {
    sqlite3_result_int64(context, number_in(value));
  }
}

std::string sqlite_name(Function function) {
  for (const auto& [known, name] : function_names) {
    if (known == function) return "pg_" + std::string(name);
  }
  throw std::logic_error("the function has no name in SQLite");
}

char type_letter(Type type) { return type_letters.at(static_cast<std::size_t>(type)); }

SqliteBridge::SqliteBridge(sqlite3* connection, Environment environment)
    : environment_(std::move(environment)) {
  constexpr int flags = SQLITE_UTF8 | SQLITE_INNOCUOUS;
  for (const auto& [function, name] : function_names) {
    sqlite3_create_function(connection, sqlite_name(function).c_str(), -1,
                            flags | (is_pure(function) ? SQLITE_DETERMINISTIC : 0),
                            &registrations_.emplace_back(Registration{this, function}), call,
                            nullptr, nullptr);
  }
  sqlite3_create_function(connection, "pg_only_row", 1, flags, this, nullptr, gather,
                          finish_only_row);
  sqlite3_create_function(connection, "pg_sum", 1, flags, this, nullptr, gather,
                          finish_decimal_sum);
  sqlite3_create_function(connection, "pg_string_agg", -1, flags, this, nullptr, gather,
                          finish_string_agg);
}

void SqliteBridge::rethrow() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void SqliteBridge::call(sqlite3_context* context, int count, sqlite3_value** arguments) {
  const Registration& called = *static_cast<Registration*>(sqlite3_user_data(context));
  const bool succeeded = called.bridge->attempt([&] {
    const auto* letters = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
    const auto type_at = [&](int at) { return static_cast<Type>(type_letters.find(letters[at])); };
    boost::container::small_vector<Value, 3> read;
    for (int at = 1; at < count; ++at) read.push_back(read_value(arguments[at], type_at(at)));
    const std::span<const Value> values(read.data(), read.size());
    return_value(context, is_pure(called.function)
                              ? apply(called.function, values, type_at(0), type_at(1))
                              : called.bridge->environment_(called.function, values, type_at(0)));
  });
  if (!succeeded) sqlite3_result_error(context, "a PostgreSQL function failed", -1);
}

}  // namespace lastseat::impl::pgsql
