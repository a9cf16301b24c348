#include "traces/render/statements.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

using Write = RowChange::Write;

// After this many characters, a line takes no further value.
constexpr std::size_t room_for_values = 72;
constexpr std::size_t most_values = 3;
// The rank of a value that is shown only if there is no other.
constexpr int unwanted = 20;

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

// Joins as many as fit, the lowest ranks first, and never fewer than one.
std::string first_values(std::vector<std::pair<int, std::string>> values) {
  std::ranges::stable_sort(values, {}, [](const auto& value) { return value.first; });
  values.resize(std::min(values.size(), most_values));
  std::string text;
  for (const auto& [rank, value] : values) {
    if (!text.empty() && (rank >= unwanted || text.size() + value.size() > room_for_values))
      continue;
    (text += text.empty() ? "" : ", ") += shortened(value, room_for_values);
  }
  return text;
}

// The columns that other steps of the story share come first, unless they hold generated ids.
int rank_of(Salience salience, bool shared) {
  const int rank = static_cast<int>(salience);
  if (salience >= Salience::null) return unwanted + rank;
  if (shared) return salience == Salience::number ? static_cast<int>(Salience::null) : rank;
  return salience == Salience::time ? unwanted : unwanted / 2 + rank;
}

std::string telling_cells(const RowChange& change, const Beat& beat) {
  std::vector<std::pair<int, std::string>> values;
  for (const RowChange::Cell& cell : change.cells) {
    if (change.write != Write::updated && &cell == &change.cells.front()) continue;
    if (cell.before == cell.after && change.cells.size() > 1) continue;
    const Salience salience = std::min(salience_of(cell.before), salience_of(cell.after));
    values.emplace_back(rank_of(salience, beat.columns.contains(cell.column)),
                        cell_text(change.write, cell));
  }
  return first_values(std::move(values));
}

// A note has each cell as its label and its value. An ORM may put a prefix on the label.
std::string telling_results(const std::string& note, const Beat& beat) {
  std::vector<std::pair<int, std::string>> values;
  const std::string first_row = note.substr(0, note.find("; "));
  const std::vector<std::string> cells = absl::StrSplit(first_row, ", ");
  for (const std::string& cell : cells) {
    const std::size_t space = cell.rfind(' ');
    const std::string label = cell.substr(0, space);
    const auto shared = std::ranges::find_if(beat.columns, [&](const std::string& column) {
      return label == column || label.ends_with("_" + column);
    });
    const bool is_shared = shared != beat.columns.end() && *shared != "id";
    const bool is_sum = label.find('(') != label.npos && label != "now()";
    const bool is_prefixed = is_shared && absl::ascii_isupper(label.front());
    values.emplace_back(rank_of(salience_of(cell.substr(space + 1)), is_shared || is_sum),
                        is_prefixed ? *shared + cell.substr(space) : cell);
  }
  // With something to compare, the rest is left out.
  if (std::ranges::min(values).first < unwanted / 2)
    std::erase_if(values, [](const auto& value) { return value.first >= unwanted / 2; });
  return first_values(std::move(values));
}

}  // namespace

std::string tell_statement(const Event& event, const Beat& beat) {
  const auto [verb, table, locks] = gist_of(event.text);
  if (!event.outcome.empty()) {
    return fmt::format("tries {}{}{}, but {}", verb, table.empty() ? "" : " on ", table,
                       sql_failure(event.outcome));
  }
  if (event.detail && !event.detail->changes.empty()) {
    const RowChange& change = event.detail->changes.front();
    const std::size_t more = event.detail->changes.size() - 1;
    if (change.cells.empty()) return change_text(change, "") + ", to what it already was";
    return change_text(change, telling_cells(change, beat)) +
           (more == 0 ? "" : "; and " + count_of(more, "more row"));
  }
  if (const std::string_view level = isolation_named(event.text); !level.empty())
    return fmt::format("begins a transaction at {}", level);
  if (verb == "BEGIN") return "begins a transaction";
  if (verb == "COMMIT") return "commits";
  if (verb == "ROLLBACK") return "rolls back";
  if (table.empty()) return "runs " + on_one_line(event.text);
  const std::string rows =
      event.quantity <= 0 ? "no row" : count_of(static_cast<std::uint64_t>(event.quantity), "row");
  const std::string place = beat.row.empty() ? table : table + ' ' + beat.row;
  if (verb != "SELECT" && verb != "WITH")
    return fmt::format("runs {} on {}, which changes {}", verb, place, rows);
  const bool noted = event.quantity > 0 && event.detail && !event.detail->note.empty();
  return fmt::format("{} {}{}: {}{}", locks ? "locks" : "reads", event.quantity > 1 ? table : place,
                     event.fault == Fault::replica_lag ? " on the replica" : "",
                     event.quantity > 1 && noted ? rows + ", the first with " : "",
                     noted ? telling_results(event.detail->note, beat) : rows);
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
