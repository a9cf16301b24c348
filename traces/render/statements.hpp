#pragma once

#include <string>
#include <vector>

#include "traces/event.hpp"

// SQL statements in words. No table or column is known by name, so a user's own tables read as
// well.
namespace lastseat::traces {

// "sets seats A1: status HELD -> SOLD"
std::string tell_statement(const Event& event);

// Whether it has a locking clause, such as FOR UPDATE.
bool locks_rows(std::string_view sql);

std::string on_one_line(std::string_view sql);

// "$1 = 5, $2 = A1", or nothing.
std::string parameters_of(const Event& event);

// The SQL, its parameters, and each changed row in full.
std::vector<std::string> statement_particulars(const Event& event);

}  // namespace lastseat::traces
