#include "model/search/branch.hpp"

#include <algorithm>

namespace lastseat::model::exhaustive {

Branch::Branch(Place place, const Budget& bounds, std::vector<std::uint64_t> enabled,
               SleepSet asleep, std::optional<SleepSet> only)
    : place_(std::move(place)),
      bounds_(bounds),
      events_(std::move(enabled)),
      asleep_(std::move(asleep)),
      only_(std::move(only)) {
  std::ranges::reverse(events_);
  if (std::ranges::any_of(asleep_, [&](const Move* move) { return stands_for_all(*move); }))
    events_.clear();
  plan_from(std::nullopt);
}

SleepSet Branch::tried(const Move& move, bool reduce) {
  const Budget spent = move.spent_after(place_.spent);
  SleepSet still_asleep;
  for (const Move* sleeper : asleep_) {
    if (sleeper->event != move.event && bounds_.covers(sleeper->spent_after(spent)) &&
        sleeper->footprint.commutes_with(move.footprint)) {
      still_asleep.push_back(sleeper);
    }
  }
  if (reduce) asleep_.push_back(&move);
  if (stands_for_all(move)) events_.clear();
  plan_from(only_ ? std::nullopt : move.successor(place_.spent, bounds_));
  return still_asleep;
}

bool Branch::stands_for_all(const Move& move) const {
  // A move whose answers are all zero has its event as its key.
  return place_.undisturbed && move.keeps_to_itself && move.key == move.event &&
         !move.successor(place_.spent, bounds_);
}

void Branch::plan_from(std::optional<Move::Plan> candidate) {
  plan_.reset();
  if (only_) {
    if (only_->empty()) return;
    plan_ = only_->back()->plan();
    only_->pop_back();
    return;
  }
  while (candidate || !events_.empty()) {
    if (!candidate) {
      candidate = Move::Plan{events_.back()};
      events_.pop_back();
    }
    // A sleeping move would raise the questions that it raised before, so it need not be run to
    // find the one after it.
    const Move* const sleeper = find_move(asleep_, candidate->key());
    if (sleeper == nullptr) break;
    candidate = sleeper->successor(place_.spent, bounds_);
  }
  plan_ = std::move(candidate);
}

}  // namespace lastseat::model::exhaustive
