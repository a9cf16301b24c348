#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "traces/event.hpp"
#include "traces/support/sql_reads.hpp"

namespace lastseat::traces {

std::span<const RowChange> changes_of(const Event& event);
bool is_redis(const Event& event);

// Which steps touched the same rows or keys, and when each write could be seen. It knows no table
// by name, and works from a statement's text, parameters and changed rows.
class Conflicts {
 public:
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  // A write, and the part of it that another step depends on.
  struct Overlap {
    std::size_t write = 0;
    const RowChange* change = nullptr;  // Null for a Redis key.
    std::set<std::string> columns;
    bool named = true;  // The other step picks this row out, and does not just scan its table.
  };

  explicit Conflicts(std::span<const Event> events);

  bool writes(std::size_t step) const;
  // The row is older than the sale, as a count of the stock is, and so no one buyer's.
  bool is_of_a_standing_row(const RowChange& change) const;
  // The step from which others see the write: itself, its COMMIT, or `never`.
  std::size_t commit_of(std::size_t write) const { return steps_[write].commit; }
  bool rolled_back(std::size_t write) const { return steps_[write].rolled_back; }
  // The step that ends its transaction, if it is in one, or `never`.
  std::size_t end_of(std::size_t step) const { return steps_[step].end; }
  bool sees(std::size_t step, std::size_t write) const;

  // Every write, earlier or later, to what the step reads. Those that were rolled back are left
  // out.
  const std::vector<Overlap>& read_by(std::size_t step) const;
  // For each cell that the step writes, the write before it.
  std::vector<Overlap> overwritten_by(std::size_t write) const;

 private:
  struct Step {
    std::size_t commit = 0;
    std::size_t end = 0;
    std::size_t snapshot = 0;
    bool rolled_back = false;
  };

  void follow_transactions();
  std::vector<Overlap> rows_read_by(const Event& event) const;

  std::span<const Event> events_;
  std::vector<Step> steps_;
  std::map<std::string, std::vector<std::pair<std::size_t, const RowChange*>>> row_writes_;
  std::map<std::uint64_t, std::vector<std::size_t>> key_writes_;
  mutable std::map<std::string_view, std::vector<TableRead>> parsed_;
  mutable std::map<std::size_t, std::vector<Overlap>> read_;
};

}  // namespace lastseat::traces
