#pragma once

#include <cstdint>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Answers each question at its own odds. Swarm testing, which turns topics off, pays over thousands
// of runs but would leave a few runs covering little.
class PlainChooser final : public Chooser {
 public:
  explicit PlainChooser(std::uint64_t seed) : seed_(seed) {}

  std::uint32_t choose(const Question& question) override {
    const std::uint64_t bits = traces::hash_of(seed_, question.name.hash);
    if (question.options < 2 || static_cast<std::uint32_t>(bits) % 1000 >= question.odds) return 0;
    return 1 + static_cast<std::uint32_t>(bits >> 32) % (question.options - 1);
  }

 private:
  std::uint64_t seed_;
};

}  // namespace lastseat::sim
