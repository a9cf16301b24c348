#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "traces/render/conflicts.hpp"
#include "traces/render/subjects.hpp"

// Causes are found from what steps did to each other, never from which design or file made them.
namespace lastseat::traces {

bool is_grant(const Event& event);
// A Redis command found that its key had expired.
bool came_too_late(const Event& event);

// The graph that leads from a step back to those that it rests on.
class Causes {
 public:
  // The less a cause would surprise a reader, the more it costs.
  struct Cause {
    std::size_t step = 0;
    int cost = 0;
  };
  using Overlaps = std::vector<const Conflicts::Overlap*>;

  Causes(std::span<const Event> events, const Subjects& subjects);

  std::vector<Cause> of(std::size_t step) const;
  // All that the service did for the booking of a step, in other tasks too, before `end`.
  std::vector<Cause> of_booking(std::size_t step, std::size_t end) const;

  // An object mapper makes so many calls for a request that some conflict by chance.
  bool is_in_long_task(std::size_t step) const;
  // In such tasks of the evidence's bookings, each route's last look at a row that is shared, if a
  // rival then changed it; with that write, and the rival's own look.
  std::set<std::size_t> stale_checks(std::span<const std::size_t> evidence) const;

  // Others' writes that the step could not see, though its task or booking went on to act on it.
  const Overlaps& missed_by(std::size_t step) const;
  // The latest write by another task that the step saw, for each row and column.
  Overlaps seen_by(std::size_t step) const;
  bool rests_on_a_stale_read(std::size_t write) const;
  // The booking, or else the task, whose name the write took off a row; or zero.
  std::uint64_t owner_removed_by(std::size_t write) const;
  bool displaces_a_rival(std::size_t write) const;

  const Conflicts conflicts;

 private:
  std::span<const std::size_t> calls_beside(std::size_t step) const;
  std::uint64_t party_of(std::size_t step) const;
  std::optional<Route> route_of(std::size_t step) const;
  // The rival's own reading of the same thing.
  std::size_t twin_of(std::size_t read, std::size_t rivals_write) const;
  bool is_shared_with(std::size_t step, const Conflicts::Overlap& rival) const;
  bool is_in_idle_task(std::size_t call) const;
  int cost_of(std::size_t call) const;
  int cost_of_statement(std::size_t call) const;
  std::size_t latest(std::size_t before, const auto& matches) const;
  void add_task(std::size_t step, std::vector<Cause>& causes) const;
  void add_shown(std::size_t step, std::vector<Cause>& causes) const;
  void add_unpaid(std::size_t step, std::vector<Cause>& causes) const;
  void add_data(std::size_t step, std::vector<Cause>& causes) const;
  void add_the_unaware(std::size_t write, std::vector<Cause>& causes) const;
  void add_locks(std::size_t step, std::vector<Cause>& causes) const;
  void add_messages(std::size_t step, std::vector<Cause>& causes) const;
  void add_work_done_twice(std::size_t fault, std::vector<Cause>& causes) const;
  void add_victims(std::size_t fault, std::vector<Cause>& causes) const;

  std::span<const Event> events_;
  const Subjects& subjects_;
  std::map<std::uint64_t, std::vector<std::size_t>> calls_;  // By task.
  std::map<std::uint64_t, std::size_t> answers_;             // By task.
  std::map<std::int64_t, std::size_t> tickets_;              // The last, by booking.
  std::vector<std::int64_t> bookings_;                       // Of each step.
  mutable std::map<std::size_t, int> costs_;
  mutable std::map<std::size_t, Overlaps> missed_;
};

}  // namespace lastseat::traces
