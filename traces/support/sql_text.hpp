#pragma once

#include <string>
#include <string_view>
#include <vector>

// Just enough reading of SQL to name a statement, and to describe it to a person.
namespace lastseat::traces {

struct SqlGist {
  std::string verb;    // The first word, in capitals.
  std::string table;   // The first that it names, outside brackets if there is one.
  bool locks = false;  // It has a clause such as FOR UPDATE.
};

SqlGist gist_of(std::string_view sql);

// "SERIALIZABLE" or "REPEATABLE READ", if the statement sets that level.
std::string_view isolation_named(std::string_view sql);

// What to call each column of a SELECT or a RETURNING: its name, or else its expression.
std::vector<std::string> column_labels(std::string_view sql);

// Turns each literal into a parameter, $1 onwards, and appends its value. Drops comments.
std::string without_literals(std::string_view sql, std::vector<std::string>& values);

std::string on_one_line(std::string_view sql);

// How much a value tells a reader, the most first. A status is a word in capitals, such as HELD,
// and a token is a generated id.
enum class Salience { status, text, number, time, null, token };

Salience salience_of(std::string_view value);

}  // namespace lastseat::traces
