#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sim/choosers/random_chooser.hpp"
#include "sim/choosers/replay_chooser.hpp"

namespace lastseat::sim {

// How far to vary a recording. Each number is how many answers in 1,000 are drawn afresh.
struct Variation {
  std::uint32_t timing = 0;  // Also the order of events, in untimed mode.
  std::uint32_t plan = 0;
  std::uint32_t detour = 0;
  std::uint32_t sale = 0;
  std::uint32_t dropped_faults = 0;
  bool like_faults = false;   // The recorded kinds of fault may also fire elsewhere.
  bool other_faults = false;  // So may every other kind.
  std::uint32_t max_faults = std::numeric_limits<std::uint32_t>::max();

  // Anything from nearly the same run to one that shares only its faults.
  static Variation for_seed(std::uint64_t seed);
};

// Answers partly as a recording did, and partly at random.
class VariationChooser final : public Chooser {
 public:
  VariationChooser(std::span<const traces::Choice> choices, const Variation& variation,
                   std::uint64_t seed,
                   RandomChooser::Faults enabled = RandomChooser::Faults().set());

  std::uint32_t choose(const Question& question) override;

 private:
  bool strays(const Question& question, std::uint32_t share) const;
  std::uint32_t choose_fault(const Question& question);

  ReplayChooser recorded_;
  RandomChooser random_;
  Variation variation_;
  std::uint64_t straying_;
  std::vector<std::uint64_t> recorded_kinds_;
  std::uint32_t faults_ = 0;
};

}  // namespace lastseat::sim
