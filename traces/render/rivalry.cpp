#include <map>
#include <optional>
#include <ranges>
#include <string>

#include "traces/render/clues.hpp"
#include "traces/support/sql_text.hpp"

namespace lastseat::traces {
namespace {

// Finds lost updates: a write over another party's, or one based on a stale read.
class Rivalry {
 public:
  explicit Rivalry(Clues& clues) : clues_(clues) {
    for (const Event& event : clues.events) {
      if (is_grant(event)) grants_.try_emplace(event.booking, clues.index_of(event));
    }
  }

  void follow(std::size_t write, const RowChange& change) {
    if (!is_telling(change)) return;
    // Inserts into one table conflict too, as in write skew after both tasks counted its rows.
    const bool adds = change.write == RowChange::Write::inserted;
    const auto last = last_writes_.find({change.table, adds ? "" : change.row});
    if (last != last_writes_.end() && clues_.focus.covers(clues_.events[write])) {
      if (!adds) weigh_overwrite(write, last->second);
      if (!adds || buyer_of(write) == buyer_of(last->second) || clues_.trace.terms.counted)
        weigh_stale_read(write, last->second, change.table);
    }
    last_writes_[{change.table, change.row}] = write;
    if (adds) last_writes_[{change.table, ""}] = write;
  }

 private:
  std::int64_t booking_of(std::size_t index) const {
    return clues_.subjects.of(clues_.events[index]).booking;
  }
  std::uint32_t buyer_of(std::size_t index) const {
    return clues_.subjects.of(clues_.events[index]).buyer;
  }

  void weigh_overwrite(std::size_t write, std::size_t earlier) {
    if (booking_of(write) == booking_of(earlier)) return;
    clues_.raise(write, Weight::crux);
    clues_.raise(earlier, Weight::telling);
    if (const auto grant = grants_.find(booking_of(earlier)); grant != grants_.end())
      clues_.raise(grant->second, Weight::telling);
  }

  std::optional<std::size_t> read_before(std::size_t write, const std::string& table) const {
    for (const std::size_t index : std::views::reverse(clues_.calls_beside(write))) {
      const Event& call = clues_.events[index];
      if (index < write && call.kind == Kind::statement && !is_write(call) &&
          gist_of(call.text).table == table)
        return index;
    }
    return std::nullopt;
  }

  // When other tasks could first see the write.
  std::size_t commit_of(std::size_t write) const {
    if (!clues_.events[write].locking) return write;
    for (const std::size_t index : clues_.calls_beside(write)) {
      if (index > write && !clues_.events[index].locking &&
          clues_.events[index].kind == Kind::statement)
        return index;
    }
    return write;
  }

  void weigh_stale_read(std::size_t write, std::size_t rival, const std::string& table) {
    if (clues_.events[write].task == clues_.events[rival].task) return;
    const std::optional<std::size_t> read = read_before(write, table);
    if (!read || *read > commit_of(rival)) return;
    clues_.raise(*read, Weight::crux);
    clues_.raise(write, Weight::crux);
    clues_.raise(rival, Weight::cause);
    if (*read > rival) clues_.raise(commit_of(rival), Weight::cause);
    if (const std::optional<std::size_t> theirs = read_before(rival, table))
      clues_.raise(*theirs, Weight::telling);
  }

  Clues& clues_;
  std::map<std::int64_t, std::size_t> grants_;  // By booking.
  std::map<RowName, std::size_t> last_writes_;  // A table's last insert is under the name "".
};

}  // namespace

void weigh_rivalry(Clues& clues) {
  Rivalry rivalry(clues);
  for (const Event& event : clues.events) {
    for (const RowChange& change : changes_of(event)) rivalry.follow(clues.index_of(event), change);
  }
}

}  // namespace lastseat::traces
