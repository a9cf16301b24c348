#include "sim/linked/statement_notes.hpp"

#include <algorithm>

#include "impl/pgsql/types.hpp"
#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

constexpr std::size_t most_rows_noted = 4;
constexpr std::size_t longest_label = 32;

// A note parts its cells with commas, so a label may have none.
std::string short_label(std::string_view label) {
  if (label.starts_with("coalesce(")) {
    label.remove_prefix(label.find('(') + 1);
    label = label.substr(0, label.find(','));
  }
  if (label.size() <= longest_label && label.find(',') == label.npos)
    return std::string(label) + " ";
  return std::string(label.substr(0, label.find_first_of("( "))) + "(...) ";
}

}  // namespace

void StatementNotes::row_written(sql::SessionId session, std::string_view table,
                                 std::span<const std::string> columns,
                                 std::span<const impl::Value> before,
                                 std::span<const impl::Value> after) {
  using Write = traces::RowChange::Write;
  traces::RowChange change{.table = std::string(table)};
  if (before.empty()) change.write = Write::inserted;
  if (after.empty()) change.write = Write::deleted;
  const auto code = std::ranges::find(columns, "code");
  change.row =
      text_of((after.empty() ? before : after)[code == columns.end() ? 0 : code - columns.begin()]);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (change.write == Write::updated && before[column] == after[column]) {
      change.unchanged.push_back({columns[column], "", text_of(after[column])});
      continue;
    }
    change.cells.push_back({columns[column], before.empty() ? "" : text_of(before[column]),
                            after.empty() ? "" : text_of(after[column])});
  }
  changes_[session].push_back(std::move(change));
}

std::shared_ptr<const traces::Detail> StatementNotes::describe(
    std::optional<sql::SessionId> session, const impl::Statement& statement,
    const impl::Result& result) {
  traces::Detail detail;
  for (const impl::Value& value : statement.parameters) detail.parameters.push_back(text_of(value));
  if (session) detail.changes = std::exchange(changes_[*session], {});
  if (result.failure) {
    detail.note = result.failure->message;
    detail.changes.clear();
  }
  const std::size_t rows = result.column_count == 0 ? 0 : result.cells.size() / result.column_count;
  const std::vector<std::string> labels = traces::column_labels(statement.sql.text());
  for (std::size_t row = 0; row < std::min(rows, most_rows_noted); ++row) {
    const auto cells =
        std::span(result.cells).subspan(row * result.column_count, result.column_count);
    detail.note += (row == 0 ? "" : "; ") + row_text(labels, cells);
  }
  if (rows > most_rows_noted) detail.note += "; ...";
  if (detail.note.empty() && detail.parameters.empty() && detail.changes.empty()) return nullptr;
  return std::make_shared<traces::Detail>(std::move(detail));
}

// A story has room for only the first few values, so status columns come first.
std::string StatementNotes::row_text(std::span<const std::string> labels,
                                     std::span<const impl::Value> cells) const {
  std::vector<std::string> values;
  std::size_t statuses = 0;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string value = text_of(cells[column]);
    const std::string label = labels.size() == cells.size() ? short_label(labels[column]) : "";
    const std::size_t place =
        traces::salience_of(value) == traces::Salience::status ? statuses++ : values.size();
    values.insert(values.begin() + static_cast<std::ptrdiff_t>(place),
                  label + (value.empty() ? "''" : value));
  }
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : ", ") + value;
  return text;
}

std::string StatementNotes::text_of(const impl::Value& value) const {
  if (const auto* const flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* const integer = std::get_if<std::int64_t>(&value))
    return std::to_string(*integer);
  if (const auto* const text = std::get_if<std::string>(&value))
    return std::string(impl::pgsql::unmarked(*text));
  if (const auto* const instant = std::get_if<impl::Instant>(&value)) {
    return traces::exact_time(*instant - opening_);
  }
  if (const auto* const span = std::get_if<impl::Duration>(&value)) return traces::time_span(*span);
  return "NULL";
}

}  // namespace lastseat::sim
