#include "sim/linked/sql/isolation/table.hpp"

#include <algorithm>
#include <vector>

#include "impl/ports/sql.hpp"

namespace lastseat::sim::sql::isolation {
namespace {

bool looks_numeric(const std::string& cell) {
  return cell.find_first_not_of("0123456789.Ee -") == std::string::npos && cell[0] != 'E' &&
         cell[0] != 'e' && cell.back() >= '0' && cell.back() <= '9';
}

}  // namespace

std::string print_table(std::span<const std::string> columns, std::span<const std::string> cells) {
  constexpr std::size_t max_table_bytes = std::size_t{16} << 20;
  std::vector<std::size_t> widths;
  std::vector<bool> numeric(columns.size(), true);
  for (const std::string& name : columns) widths.push_back(name.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const std::size_t column = at % columns.size();
    widths[column] = std::max(widths[column], cells[at].size());
    if (!cells[at].empty() && !looks_numeric(cells[at])) numeric[column] = false;
  }
  std::string text;
  const auto print = [&](std::span<const std::string> values) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::size_t column = at % columns.size();
      const std::string padding(widths[column] - values[at].size(), ' ');
      text += numeric[column] ? padding + values[at] : values[at] + padding;
      text += column + 1 == columns.size() ? '\n' : '|';
      if (text.size() > max_table_bytes) throw impl::UnsupportedSql("a result of over 16 MiB", 0);
    }
  };
  print(columns);
  for (const std::size_t width : widths) text += std::string(width, '-') + '+';
  text.back() = '\n';
  print(cells);
  const std::size_t rows = cells.size() / columns.size();
  return text + "(" + std::to_string(rows) + (rows == 1 ? " row)\n\n" : " rows)\n\n");
}

}  // namespace lastseat::sim::sql::isolation
