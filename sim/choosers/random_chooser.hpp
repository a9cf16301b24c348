#pragma once

#include <cstdint>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Answers from a hash of the seed and the question's name, so no answer depends on what was asked
// before it. Each seed also turns whole topics off, down or up: swarm testing, after Groce and
// others (ISSTA 2012), who only turn features off.
class RandomChooser final : public Chooser {
 public:
  explicit RandomChooser(std::uint64_t seed);

  std::uint32_t choose(const Question& question) override;

  // Answers other than zero `odds` times in 1,000, whatever this seed thinks of the topic.
  std::uint32_t draw(const Question& question, std::uint32_t odds) const;

 private:
  std::uint32_t odds_of(const Question& question) const;

  std::uint64_t answers_;
  std::uint64_t swarm_;
  std::uint32_t fault_share_;  // In 16: how likely each kind of fault is to be on.
};

}  // namespace lastseat::sim
