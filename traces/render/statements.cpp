#include "traces/render/statements.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

using Write = RowChange::Write;

// After this many characters, a line takes no further value.
constexpr std::size_t room_for_values = 50;

std::string sql_failure(std::string_view state) {
  static const std::map<std::string_view, std::string_view> meanings = {
      {"23505", "a unique index refuses it"},  {"23514", "a check refuses it"},
      {"23503", "a foreign key refuses it"},   {"40P01", "is aborted to break a deadlock"},
      {"40001", "it cannot be serialized"},    {"55P03", "the lock is not free in time"},
      {"25P02", "the transaction has failed"}, {"08006", "the connection is lost"}};
  const auto found = meanings.find(state);
  return found == meanings.end() ? fmt::format("gets error {}", state) : std::string(found->second);
}

std::string cell_text(Write write, const RowChange::Cell& cell) {
  if (write == Write::updated)
    return fmt::format("{} {} -> {}", cell.column, cell.before, cell.after);
  return cell.column + " " + (write == Write::inserted ? cell.after : cell.before);
}

std::string change_text(const RowChange& change, std::string_view cells) {
  const std::string_view verb = change.write == Write::inserted  ? "inserts"
                                : change.write == Write::deleted ? "deletes"
                                                                 : "updates";
  return fmt::format("{} {} {}{}{}", verb, change.table, change.row, cells.empty() ? "" : ": ",
                     cells);
}

std::string all_cells(const RowChange& change) {
  std::string text;
  for (const RowChange::Cell& cell : change.cells)
    text += (text.empty() ? "" : ", ") + cell_text(change.write, cell);
  return text;
}

// An insert shows its first columns, and an update its most informative ones.
std::string telling_cells(const RowChange& change) {
  std::vector<std::pair<Salience, std::size_t>> order;
  for (std::size_t at = change.write == Write::updated ? 0 : 1; at < change.cells.size(); ++at) {
    const Salience salience =
        std::min(salience_of(change.cells[at].before), salience_of(change.cells[at].after));
    if (change.write == Write::updated) {
      order.emplace_back(salience, at);
    } else if (salience <= Salience::number) {
      order.emplace_back(Salience::text, at);
    }
  }
  std::ranges::sort(order);
  RowChange kept{change.write};
  for (const auto& [salience, at] : order) {
    if (kept.cells.empty() || salience <= std::max(order.front().first, Salience::text))
      kept.cells.push_back(change.cells[at]);
  }
  return all_cells(kept);
}

std::string first_values(std::string_view values) {
  if (values.size() <= room_for_values) return std::string(values);
  const std::size_t last = values.find_last_of(",;", room_for_values);
  return std::string(
      values.substr(0, last != std::string_view::npos ? last : values.find_first_of(",;")));
}

}  // namespace

std::string tell_statement(const Event& event) {
  const auto [verb, table, locks] = gist_of(event.text);
  if (!event.outcome.empty()) {
    return fmt::format("tries {}{}{}, but {}", verb, table.empty() ? "" : " on ", table,
                       sql_failure(event.outcome));
  }
  if (event.detail && !event.detail->changes.empty()) {
    const RowChange& change = event.detail->changes.front();
    const std::size_t more = event.detail->changes.size() - 1;
    if (change.cells.empty()) return change_text(change, "") + ", to what it already was";
    return change_text(change, first_values(telling_cells(change))) +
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
  return fmt::format("{} {}: {}", locks ? "locks" : "reads", table,
                     noted ? first_values(event.detail->note) : rows);
}

std::string parameters_of(const Event& event) {
  std::string text;
  for (std::size_t at = 0; event.detail && at < event.detail->parameters.size(); ++at) {
    text += fmt::format("{}${} = {}", at == 0 ? "" : ", ", at + 1, event.detail->parameters[at]);
  }
  return text;
}

std::vector<std::string> statement_particulars(const Event& event) {
  std::vector<std::string> lines;
  if (!gist_of(event.text).table.empty()) lines.push_back(on_one_line(event.text));
  if (!event.detail) return lines;
  if (!event.detail->parameters.empty()) lines.push_back(parameters_of(event));
  if (!event.detail->note.empty()) lines.push_back("gives " + event.detail->note);
  for (const RowChange& change : event.detail->changes)
    lines.push_back(change_text(change, all_cells(change)));
  return lines;
}

}  // namespace lastseat::traces
