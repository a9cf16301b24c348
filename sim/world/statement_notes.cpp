#include "sim/world/statement_notes.hpp"

#include <algorithm>

#include "traces/text.hpp"

namespace lastseat::sim {
namespace {

constexpr std::size_t most_rows_noted = 4;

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
    if (change.write == Write::updated && before[column] == after[column]) continue;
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
  const std::size_t shown = std::min(result.cells.size(), most_rows_noted * result.column_count);
  for (std::size_t cell = 0; cell < shown; ++cell) {
    if (cell > 0) detail.note += cell % result.column_count == 0 ? "; " : ", ";
    detail.note += text_of(result.cells[cell]);
  }
  if (shown < result.cells.size()) detail.note += "; ...";
  if (detail.note.empty() && detail.parameters.empty() && detail.changes.empty()) return nullptr;
  return std::make_shared<traces::Detail>(std::move(detail));
}

std::string StatementNotes::text_of(const impl::Value& value) const {
  if (const auto* const flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* const integer = std::get_if<std::int64_t>(&value))
    return std::to_string(*integer);
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  if (const auto* const instant = std::get_if<impl::Instant>(&value)) {
    return traces::clock_time(*instant - opening_);
  }
  if (const auto* const span = std::get_if<impl::Duration>(&value)) return traces::time_span(*span);
  return "NULL";
}

}  // namespace lastseat::sim
