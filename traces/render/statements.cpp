#include "traces/render/statements.hpp"

#include <map>

#include <fmt/format.h>

#include "traces/render/subjects.hpp"
#include "traces/text.hpp"

namespace lastseat::traces {
namespace {

std::string sql_failure(std::string_view state) {
  static const std::map<std::string_view, std::string_view> meanings = {
      {"23505", "a unique index refuses it"},  {"23514", "a check refuses it"},
      {"23503", "a foreign key refuses it"},   {"40P01", "the database breaks a deadlock"},
      {"40001", "it cannot be serialized"},    {"55P03", "the lock is not free in time"},
      {"25P02", "the transaction has failed"}, {"08006", "the connection is lost"}};
  const auto found = meanings.find(state);
  return found == meanings.end() ? fmt::format("error {}", state)
                                 : fmt::format("{} ({})", found->second, state);
}

std::string cell_text(RowChange::Write write, const RowChange::Cell& cell) {
  if (write == RowChange::Write::updated)
    return fmt::format("{} {} -> {}", cell.column, cell.before, cell.after);
  return cell.column + " " + (write == RowChange::Write::inserted ? cell.after : cell.before);
}

std::string change_text(const RowChange& change) {
  const std::string_view verb = change.write == RowChange::Write::inserted  ? "inserts"
                                : change.write == RowChange::Write::deleted ? "deletes"
                                                                            : "updates";
  std::string text = fmt::format("{} {} {}", verb, change.table, change.row);
  for (const RowChange::Cell& cell : change.cells) {
    text += (&cell == change.cells.data() ? ": " : ", ") + cell_text(change.write, cell);
  }
  return text;
}

}  // namespace

bool locks_rows(std::string_view sql) {
  const std::string line = on_one_line(sql);
  return line.find(" FOR ") != std::string::npos || line.find(" for ") != std::string::npos;
}

std::string parameters_of(const Event& event) {
  std::string text;
  for (std::size_t at = 0; event.detail && at < event.detail->parameters.size(); ++at) {
    text += fmt::format("{}${} = {}", at == 0 ? "" : ", ", at + 1, event.detail->parameters[at]);
  }
  return text;
}

std::string on_one_line(std::string_view sql) {
  std::string line;
  for (const char letter : sql) {
    const bool space = letter == ' ' || letter == '\n' || letter == '\t';
    if (!space || (!line.empty() && line.back() != ' ')) line += space ? ' ' : letter;
  }
  return line;
}

std::string tell_statement(const Event& event) {
  const auto [verb, table] = gist_of(event.text);
  if (!event.outcome.empty() && event.outcome != "00000") {
    return fmt::format("tries {}{}{}, but {}", verb, table.empty() ? "" : " on ", table,
                       sql_failure(event.outcome));
  }
  if (event.detail && !event.detail->changes.empty()) {
    const std::size_t more = event.detail->changes.size() - 1;
    return change_text(event.detail->changes.front()) +
           (more == 0 ? "" : "; and " + count_of(more, "more row"));
  }
  if (verb == "BEGIN") return "begins a transaction";
  if (verb == "COMMIT") return "commits";
  if (verb == "ROLLBACK") return "rolls back";
  if (table.empty()) return "runs " + on_one_line(event.text);
  const std::string rows =
      event.quantity <= 0 ? "no row" : count_of(static_cast<std::uint64_t>(event.quantity), "row");
  if (verb != "SELECT" && verb != "WITH")
    return fmt::format("runs {} on {}, which changes {}", verb, table, rows);
  const bool noted = event.quantity > 0 && event.detail && !event.detail->note.empty();
  return fmt::format("{} {}: {}", locks_rows(event.text) ? "locks" : "reads", table,
                     noted ? event.detail->note : rows);
}

std::vector<std::string> statement_particulars(const Event& event) {
  std::vector<std::string> lines;
  if (!gist_of(event.text).table.empty()) lines.push_back(on_one_line(event.text));
  if (!event.detail) return lines;
  if (!event.detail->parameters.empty()) lines.push_back(parameters_of(event));
  for (const RowChange& change : event.detail->changes) lines.push_back(change_text(change));
  return lines;
}

}  // namespace lastseat::traces
