#include "sim/choosers/random_chooser.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

namespace lastseat::sim {
namespace {

// How many kinds of fault a seed enables. Most bugs need at most one, and more can mask them.
constexpr std::array<std::size_t, 8> kinds_of_fault = {0, 1, 1, 2,
                                                       2, 3, 5, traces::fault_names.size()};

// How a seed scales a topic's odds, in quarters.
using Strengths = std::array<std::uint32_t, 8>;
constexpr Strengths fault_strengths = {2, 4, 4, 8, 8, 16, 32, 64};
constexpr Strengths ordinary_strengths = {0, 0, 2, 4, 4, 4, 8, 20};

// Raised odds are capped, so that choice 0 still occurs and the sale makes progress.
constexpr std::uint32_t highest_raised_fault_odds = 600;
constexpr std::uint32_t highest_raised_odds = 800;

// Webhooks are a hundred times rarer than calls, so some seeds enable all webhook faults in
// addition to the kinds that they drew.
constexpr std::uint64_t all_webhook_faults_one_in = 2;

bool is_webhook_fault(const Topic& topic) { return topic.name.ends_with("-webhook"); }

// Some bugs need the same answer twice, which uniform draws seldom give.
constexpr std::uint64_t favourite_one_in = 4;

// Priorities find bugs in which one task must run wholly before another. Most races show sooner
// when tasks run at similar speeds, so few seeds use priorities.
constexpr std::uint64_t by_priority_one_in = 8;
constexpr std::uint64_t demoting_one_in = 24;

}  // namespace

RandomChooser::RandomChooser(std::uint64_t seed, Faults enabled)
    : answers_(traces::hash_of(1, seed)),
      swarm_(traces::hash_of(2, seed)),
      by_priority_(traces::hash_of(6, seed) % by_priority_one_in == 0) {
  std::vector<std::uint64_t> hashes = {std::numeric_limits<std::uint64_t>::max()};
  // Few designs have a second database, so its faults take no other fault's turn.
  for (std::size_t fault = 0; fault < static_cast<std::size_t>(traces::Fault::replica_lag);
       ++fault) {
    if (enabled[fault]) hashes.push_back(swarm_hash(impl::text_hash(traces::fault_names[fault])));
  }
  std::ranges::sort(hashes);
  const std::size_t kinds = kinds_of_fault[traces::hash_of(3, seed) % kinds_of_fault.size()];
  all_webhook_faults_ = kinds > 0 && traces::hash_of(8, seed) % all_webhook_faults_one_in == 0;
  fault_threshold_ = hashes[std::min(kinds, hashes.size() - 1)];
}

std::uint32_t RandomChooser::choose(const Question& question) {
  if (by_priority_ && question.task != 0) return latency_by_priority(question);
  return draw(question, odds_of(question));
}

std::uint32_t RandomChooser::latency_by_priority(const Question& question) {
  if (traces::mix(answers_, question.name.hash) % demoting_one_in == 0)
    demoted_.insert(question.task);
  const std::uint32_t slowest = question.options - 1;
  return demoted_.contains(question.task) ? slowest : swarm_hash(question.task) % slowest;
}

std::uint32_t RandomChooser::draw(const Question& question, std::uint32_t odds) const {
  if (question.options < 2 || odds == 0) return 0;
  const std::uint64_t bits = traces::mix(answers_, question.name.hash);
  if (static_cast<std::uint32_t>(bits) % 1000 >= odds) return 0;
  const std::uint64_t favourite = traces::mix(swarm_hash(question.topic.hash), 0);
  const bool has_favourite =
      question.topic.nature != Nature::order && favourite % favourite_one_in == 0;
  return 1 + static_cast<std::uint32_t>((has_favourite ? favourite : bits) >> 32) %
                 (question.options - 1);
}

std::uint64_t RandomChooser::swarm_hash(std::uint64_t topic) const {
  return traces::mix(swarm_, topic);
}

std::uint32_t RandomChooser::odds_of(const Question& question) const {
  const Nature nature = question.topic.nature;
  if (nature == Nature::order) return 1000 - 1000 / std::max(question.options, 1U);

  const std::uint64_t topic_hash = swarm_hash(question.topic.hash);
  const bool is_fault = nature == Nature::fault;
  if (is_fault && topic_hash >= fault_threshold_ &&
      !(all_webhook_faults_ && is_webhook_fault(question.topic)))
    return 0;
  const Strengths& strengths = is_fault ? fault_strengths : ordinary_strengths;
  const std::uint32_t scaled = (question.odds * strengths[topic_hash % strengths.size()] + 3) / 4;
  const std::uint32_t highest = is_fault ? highest_raised_fault_odds : highest_raised_odds;
  return std::min(scaled, std::max(question.odds, highest));
}

}  // namespace lastseat::sim
