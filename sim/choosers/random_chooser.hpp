#pragma once

#include <bitset>
#include <cstdint>

#include <boost/unordered/unordered_flat_set.hpp>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Answers from a hash of the seed and the question's name, so no answer depends on other tasks.
//
// Swarm testing (Groce et al., ISSTA 2012) omits a random set of features from each test. Here a
// seed turns topics off, but also scales their odds, and may give a topic a favourite answer.
//
// Some seeds use priority scheduling, after PCT (Burckhardt et al., ASPLOS 2010). Here a priority
// is a latency, and any message may demote its task, so PCT's probability bound does not apply.
class RandomChooser final : public Chooser {
 public:
  using Faults = std::bitset<traces::fault_names.size()>;

  // The seed picks its kinds of fault among those `enabled`, so none is wasted on the others.
  explicit RandomChooser(std::uint64_t seed, Faults enabled = Faults().set());

  std::uint32_t choose(const Question& question) override;

  // Answers other than zero `odds` times in 1,000, whatever odds this seed gives the topic.
  std::uint32_t draw(const Question& question, std::uint32_t odds) const;

 private:
  std::uint32_t latency_by_priority(const Question& question);
  std::uint64_t swarm_hash(std::uint64_t topic) const;
  std::uint32_t odds_of(const Question& question) const;

  std::uint64_t answers_;
  std::uint64_t swarm_;
  bool by_priority_;
  bool all_webhook_faults_ = false;
  boost::unordered_flat_set<std::uint64_t> demoted_;
  std::uint64_t fault_threshold_ = 0;  // A kind of fault is on if its `swarm_hash` is below this.
};

}  // namespace lastseat::sim
