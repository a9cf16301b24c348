#include "properties/check/footprint.hpp"

#include <algorithm>

#include "sim/linked/explorer.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {

void Footprint::add(std::uint64_t resource, bool written) {
  if (resource == sim::Explorer::everything && written) everything_ = true;
  uses_.push_back(traces::mix(0, resource) << 1 | (written ? 1 : 0));
}

void Footprint::seal() {
  std::ranges::sort(uses_);
  drop_repeats();
}

// A write sorts after a read of the same resource, and stands for both.
void Footprint::drop_repeats() {
  const auto same = [](std::uint64_t one, std::uint64_t other) { return one >> 1 == other >> 1; };
  uses_.erase(uses_.begin(), std::unique(uses_.rbegin(), uses_.rend(), same).base());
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

Footprint Footprint::joined_with(const Footprint& other) const {
  Footprint both;
  both.everything_ = everything_ || other.everything_;
  both.uses_.resize(uses_.size() + other.uses_.size());
  std::ranges::merge(uses_, other.uses_, both.uses_.begin());
  both.drop_repeats();
  return both;
}

std::uint64_t Footprint::hash() const {
  std::uint64_t hash = 0;
  for (const std::uint64_t use : uses_) hash += traces::mix(0, use);
  return hash;
}

const Footprint* Unions::join(const Footprint* one, const Footprint* other) {
  if (one == nullptr || one == other) return other;
  if (other == nullptr) return one;
  constexpr std::uint64_t bytes_per_entry = 64;  // With room for the table to double.
  const Footprint*& joined = joins_[{one, other}];
  if (joined != nullptr) return joined;
  const Footprint both = one->joined_with(*other);
  const Footprint*& kept = by_hash_[both.hash()];
  bytes_ += bytes_per_entry + (kept == nullptr ? bytes_per_entry + both.bytes() : 0);
  if (kept == nullptr) kept = &kept_.emplace_back(both);
  return joined = kept;
}

}  // namespace lastseat::properties::exhaustive
