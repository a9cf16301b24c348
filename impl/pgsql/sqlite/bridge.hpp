#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <span>
#include <string>

#include "impl/pgsql/functions.hpp"

struct sqlite3;
struct sqlite3_context;
struct sqlite3_stmt;
struct sqlite3_value;

// In SQLite every value is NULL, text or an integer: booleans are 0 and 1, and times and intervals
// count microseconds.
namespace lastseat::impl::pgsql {

// The value must outlive the statement's next reset.
void bind_value(sqlite3_stmt* statement, int position, const Value& value);
Value read_value(sqlite3_value* value, Type type);
Value read_column(sqlite3_stmt* statement, int column, Type type);
void return_value(sqlite3_context* context, const Value& value);

// How translated SQL calls a function: by this name, with its types' letters as a first argument,
// the result's first. SQLite files keep both in their schemas, so neither may change.
std::string sqlite_name(Function function);
char type_letter(Type type);

// Gives a SQLite connection PostgreSQL's functions. It must outlive the connection's statements.
class SqliteBridge {
 public:
  // Answers the functions that are not pure, such as now().
  using Environment = std::function<Value(Function, std::span<const Value>, Type result)>;

  SqliteBridge(sqlite3* connection, Environment environment);
  SqliteBridge(const SqliteBridge&) = delete;
  SqliteBridge& operator=(const SqliteBridge&) = delete;

  // Exceptions cannot cross SQLite, so a callback leaves its own here and fails the step.
  template <typename Action>
  bool attempt(Action&& action) noexcept {
    try {
      action();
      return true;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      return false;
    }
  }
  // After a failed step: throws what a callback left, if anything.
  void rethrow();

 private:
  struct Registration {
    SqliteBridge* bridge;
    Function function;
  };
  static void call(sqlite3_context* context, int count, sqlite3_value** arguments);

  Environment environment_;
  std::deque<Registration> registrations_;
  std::exception_ptr failure_;
};

}  // namespace lastseat::impl::pgsql
