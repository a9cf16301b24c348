#include "properties/check/snapshots.hpp"

namespace lastseat::properties::exhaustive {

void Snapshots::leave(const Node& node, bool comes_back) {
  // Saving costs about as much as replaying this many steps.
  constexpr std::uint32_t steps_apart = 4;
  const bool may_branch = node.event_count > 1 || node.spent.faults < bounds_.faults;
  const bool wanted = places_.empty() || (comes_back && steps_since_ > 0) ||
                      (may_branch && steps_since_ >= steps_apart);
  if (!wanted || !heap_.can_save()) return;
  const std::size_t place = places_.size();
  if (place == path_.size()) path_.emplace_back();
  path_[place].key = node.key;
  heap_.save(path_[place].image);
  places_[node.key] = place;
  steps_since_ = 0;
}

void Snapshots::restore(const Node& node) {
  const std::size_t place = places_.at(node.key);
  while (places_.size() > place + 1) places_.erase(path_[places_.size() - 1].key);
  heap_.restore(path_[place].image);
  steps_since_ = 0;
}

}  // namespace lastseat::properties::exhaustive
