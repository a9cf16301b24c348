#pragma once

#include <string>
#include <vector>

#include "traces/render/plot.hpp"

// SQL statements in words. No table or column is known by name, so a user's own tables read as
// well.
namespace lastseat::traces {

// "updates seats A1: status HELD -> SOLD", with only the most telling values.
std::string tell_statement(const Event& event, const Beat& beat);

// "$1 = 5, $2 = A1", or nothing.
std::string parameters_of(const Event& event);

// The SQL, its parameters, and the rows that it read or changed, in full.
std::vector<std::string> statement_particulars(const Event& event);

}  // namespace lastseat::traces
