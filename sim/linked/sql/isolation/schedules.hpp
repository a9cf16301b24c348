#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/linked/sql/isolation/spec.hpp"

namespace lastseat::sim::sql::isolation {

// A spec's permutations or, if it has none, every interleaving of its sessions' steps, in
// isolationtester's order.
class Schedules {
 public:
  // Throws SpecError if there are more than `most`.
  Schedules(const Spec& spec, std::uint64_t most);

  bool are_generated() const { return spec_.permutations.empty(); }
  const Schedule* next();
  // Leaves out the interleavings that agree with the current one up to and including `position`.
  void skip_same_start(std::size_t position);

 private:
  const Spec& spec_;
  std::size_t given_ = 0;
  std::vector<std::size_t> sessions_;  // Whose turn each is.
  Schedule current_;
};

}  // namespace lastseat::sim::sql::isolation
