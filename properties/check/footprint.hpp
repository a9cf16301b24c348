#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace lastseat::properties::exhaustive {

// The resources that some steps read and wrote. Steps are independent if their footprints commute.
class Footprint {
 public:
  void add(std::uint64_t resource, bool written);
  // Call this after the last `add`.
  void seal();
  void clear();

  bool commutes_with(const Footprint& other) const;
  Footprint joined_with(const Footprint& other) const;
  std::uint64_t hash() const;
  std::uint64_t bytes() const { return sizeof(*this) + uses_.size() * sizeof(uses_[0]); }

 private:
  void drop_repeats();

  // Sorted hashes, with the low bit set for a write. A collision only makes the reduction weaker.
  std::vector<std::uint64_t> uses_;
  bool everything_ = false;
};

// Makes unions of footprints. Few of them differ, so each is made and kept once.
class Unions {
 public:
  // Null stands for the empty footprint. Any other must outlive this object.
  const Footprint* join(const Footprint* one, const Footprint* other);
  std::uint64_t bytes() const { return bytes_; }

 private:
  std::deque<Footprint> kept_;
  boost::unordered_flat_map<std::uint64_t, const Footprint*> by_hash_;
  boost::unordered_flat_map<std::pair<const Footprint*, const Footprint*>, const Footprint*> joins_;
  std::uint64_t bytes_ = 0;
};

}  // namespace lastseat::properties::exhaustive
