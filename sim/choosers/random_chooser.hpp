#pragma once

#include <bitset>
#include <cstdint>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Answers from a hash of the seed and the question's name, so no answer depends on what was asked
// before it. Each seed also turns whole topics off, down or up, and may give a topic a favourite
// answer: swarm testing, after Groce and others (ISSTA 2012), who only turn features off.
class RandomChooser final : public Chooser {
 public:
  using Faults = std::bitset<traces::fault_names.size()>;

  // The seed picks its kinds of fault among those `enabled`, so none is wasted on the others.
  explicit RandomChooser(std::uint64_t seed, Faults enabled = Faults().set());

  std::uint32_t choose(const Question& question) override;

  // Answers other than zero `odds` times in 1,000, whatever odds this seed gives the topic.
  std::uint32_t draw(const Question& question, std::uint32_t odds) const;

 private:
  std::uint64_t lot_of(std::uint64_t topic) const;
  std::uint32_t odds_of(const Question& question) const;

  std::uint64_t answers_;
  std::uint64_t swarm_;
  std::uint64_t first_lot_off_ = 0;  // A kind of fault is on if its lot is lower.
};

}  // namespace lastseat::sim
