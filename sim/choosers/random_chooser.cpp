#include "sim/choosers/random_chooser.hpp"

#include <algorithm>
#include <array>

namespace lastseat::sim {
namespace {

// Many bugs need no fault or one, and other faults only get in their way.
constexpr std::array<std::uint32_t, 8> fault_shares = {0, 2, 2, 4, 4, 8, 8, 16};

// How a seed scales a topic's odds, in quarters.
using Strengths = std::array<std::uint32_t, 8>;
constexpr Strengths fault_strengths = {1, 2, 4, 4, 4, 8, 8, 16};
constexpr Strengths ordinary_strengths = {0, 0, 1, 4, 4, 4, 4, 12};

// Turning a topic up stops here, or the dull outcome would never come and nothing would get done.
constexpr std::uint32_t highest_raised_odds = 750;

}  // namespace

RandomChooser::RandomChooser(std::uint64_t seed)
    : answers_(traces::hash_of(1, seed)),
      swarm_(traces::hash_of(2, seed)),
      fault_share_(fault_shares[traces::hash_of(3, seed) % fault_shares.size()]) {}

std::uint32_t RandomChooser::choose(const Question& question) {
  return draw(question, odds_of(question));
}

std::uint32_t RandomChooser::draw(const Question& question, std::uint32_t odds) const {
  const std::uint64_t bits = traces::mix(answers_, question.name.hash);
  if (question.options < 2 || static_cast<std::uint32_t>(bits) % 1000 >= odds) return 0;
  return 1 + static_cast<std::uint32_t>(bits >> 32) % (question.options - 1);
}

std::uint32_t RandomChooser::odds_of(const Question& question) const {
  const Nature nature = question.topic.nature;
  if (nature == Nature::order) return 1000 - 1000 / std::max(question.options, 1U);

  const std::uint64_t bits = traces::mix(swarm_, question.topic.hash);
  if (nature == Nature::fault && (bits >> 32) % 16 >= fault_share_) return 0;
  const Strengths& strengths = nature == Nature::fault ? fault_strengths : ordinary_strengths;
  const std::uint32_t scaled = (question.odds * strengths[bits % strengths.size()] + 3) / 4;
  return std::min(scaled, std::max(question.odds, highest_raised_odds));
}

}  // namespace lastseat::sim
