#include "impl/ports/sql.hpp"

namespace lastseat::impl {

const Value& Row::at(std::size_t column) const {
  if (column >= cells_.size()) {
    throw std::out_of_range("the row has no column " + std::to_string(column));
  }
  return cells_[column];
}

Row Result::row(std::size_t index) const {
  if (column_count == 0 || index >= cells.size() / column_count) {
    throw std::out_of_range("the result has no row " + std::to_string(index));
  }
  return Row(std::span(cells).subspan(index * column_count, column_count));
}

std::vector<Row> Result::rows() const {
  std::vector<Row> all;
  for (std::size_t index = 0; index * column_count < cells.size(); ++index) {
    all.push_back(row(index));
  }
  return all;
}

}  // namespace lastseat::impl
