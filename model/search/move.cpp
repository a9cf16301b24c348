#include "model/search/move.hpp"

#include <algorithm>

#include "sim/world/explorer.hpp"
#include "traces/hash.hpp"

namespace lastseat::model::exhaustive {

void Budget::spend(traces::Nature nature) {
  if (nature == traces::Nature::fault) ++faults;
  if (nature == traces::Nature::detour) ++detours;
}

void Footprint::add(std::uint64_t resource, bool written) {
  if (resource == sim::Explorer::everything && written) everything_ = true;
  uses_.push_back(traces::mix(0, resource) << 1 | (written ? 1 : 0));
}

void Footprint::seal() {
  std::ranges::sort(uses_);
  // A write sorts after a read of the same resource, and stands for both.
  auto kept = uses_.begin();
  for (auto use = uses_.begin(); use != uses_.end(); ++use) {
    if (use + 1 == uses_.end() || use[1] >> 1 != *use >> 1) *kept++ = *use;
  }
  uses_.erase(kept, uses_.end());
}

void Footprint::clear() {
  uses_.clear();
  everything_ = false;
}

bool Footprint::commutes_with(const Footprint& other) const {
  if (everything_ || other.everything_) return false;
  auto theirs = other.uses_.begin();
  for (const std::uint64_t mine : uses_) {
    while (theirs != other.uses_.end() && *theirs >> 1 < mine >> 1) ++theirs;
    if (theirs == other.uses_.end()) break;
    if (*theirs >> 1 == mine >> 1 && ((*theirs | mine) & 1) != 0) return false;
  }
  return true;
}

std::uint64_t Footprint::hash() const {
  std::uint64_t hash = 0;
  for (const std::uint64_t use : uses_) hash = traces::mix(hash, use);
  return hash;
}

std::uint64_t Move::Plan::key() const {
  std::uint64_t hash = event;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (values[place] != 0) hash = traces::hash_of(hash, place, values[place]);
  }
  return hash;
}

Move::Plan Move::plan() const {
  Plan plan{event};
  for (const Answer& answer : answers) plan.values.push_back(answer.value);
  return plan;
}

Budget Move::spent_after(Budget before) const {
  for (const Answer& answer : answers) {
    if (answer.value != 0) before.spend(answer.nature);
  }
  return before;
}

std::optional<Move::Plan> Move::successor(const Budget& before, const Budget& bounds) const {
  std::optional<std::size_t> last_to_turn;
  Budget spent = before;
  for (std::size_t place = 0; place < answers.size(); ++place) {
    const Answer& answer = answers[place];
    Budget if_turned = spent;
    if_turned.spend(answer.nature);
    if (answer.value + 1 < answer.options && bounds.covers(if_turned)) last_to_turn = place;
    if (answer.value != 0) spent = if_turned;
  }
  if (!last_to_turn) return std::nullopt;
  Plan next = plan();
  next.values.resize(*last_to_turn + 1);
  ++next.values.back();
  return next;
}

}  // namespace lastseat::model::exhaustive
