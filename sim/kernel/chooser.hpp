#pragma once

#include <cstdint>
#include <string_view>

#include "impl/ports/sql.hpp"
#include "traces/support/hash.hpp"
#include "traces/trace.hpp"

namespace lastseat::sim {

// A hashed causal path: actor, request, attempt, call, occurrence. It includes no time and no
// global order, so a choice keeps its name when other buyers are removed or the code is edited.
struct Name {
  struct Word {
    consteval Word(const char* text) : hash(impl::text_hash(text)) {}
    std::uint64_t hash;
  };

  std::uint64_t hash = 0;

  constexpr Name operator/(Word word) const { return {traces::mix(hash, word.hash)}; }
  constexpr Name operator[](std::uint64_t index) const { return {traces::mix(hash, index)}; }
  bool operator==(const Name&) const = default;
};

using traces::Nature;

// A family of questions, such as "crash" or "latency". Swarm testing turns whole topics up or down.
struct Topic {
  constexpr Topic(Nature kind, std::string_view topic_name)
      : nature(kind), name(topic_name), hash(impl::text_hash(topic_name)) {}

  Nature nature;
  std::string_view name;
  std::uint64_t hash;
};

struct Question {
  Name name;  // Asked at most once in a run.
  const Topic& topic;
  std::uint32_t options = 2;
  // How often, in 1,000, a random run should answer other than zero. Only a hint.
  std::uint32_t odds = 0;
  // If the question is a message's latency, the task that waits for it. Higher answers are slower.
  std::uint64_t task = 0;
};

// The only source of nondeterminism in a run.
class Chooser {
 public:
  virtual ~Chooser() = default;
  // Returns a number below `question.options`. 0 is the default: no fault, and the usual latency.
  // Lower answers are milder, which the shrinker relies on.
  virtual std::uint32_t choose(const Question& question) = 0;
};

}  // namespace lastseat::sim
