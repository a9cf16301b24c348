#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "traces/support/hash.hpp"
#include "traces/trace.hpp"

namespace lastseat::properties {

// Together with a scenario, these determine a run.
struct RunInputs {
  traces::TimeMode mode = traces::TimeMode::timed;
  std::vector<std::uint32_t> cast;
  std::vector<traces::Choice> choices;
};

inline RunInputs inputs_of(const traces::Trace& trace) {
  return {trace.mode, trace.cast, trace.choices};
}

inline std::uint64_t hash_of(const RunInputs& inputs) {
  std::uint64_t hash = traces::hash_of(inputs.mode, inputs.cast.size());
  for (const std::uint32_t buyer : inputs.cast) hash = traces::mix(hash, buyer);
  for (const auto& choice : inputs.choices) hash = traces::hash_of(hash, choice.name, choice.value);
  return hash;
}

inline std::vector<std::uint32_t> whole_cast(std::uint32_t count) {
  std::vector<std::uint32_t> cast(count);
  std::iota(cast.begin(), cast.end(), 1);
  return cast;
}

inline std::uint32_t count_choices(const std::vector<traces::Choice>& choices,
                                   traces::Nature nature) {
  return static_cast<std::uint32_t>(std::ranges::count(choices, nature, &traces::Choice::nature));
}

}  // namespace lastseat::properties
