#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Answers by name. A question that was not recorded, or whose recorded answer is no longer among
// its options, gets zero, so a trace still runs after the code has changed.
class ReplayChooser final : public Chooser {
 public:
  explicit ReplayChooser(std::span<const traces::Choice> choices);

  std::uint32_t choose(const Question& question) override;

 private:
  std::vector<std::pair<std::uint64_t, std::uint32_t>> answers_;  // Sorted by name.
};

}  // namespace lastseat::sim
