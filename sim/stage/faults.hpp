#pragma once

#include <array>
#include <utility>

#include "sim/kernel/chooser.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

using traces::Fault;

inline const Topic& topic_of(Fault fault) {
  static constexpr auto topics = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array{Topic(Nature::fault, traces::fault_names[index])...};
  }(std::make_index_sequence<traces::fault_names.size()>());
  return topics[static_cast<std::size_t>(fault)];
}

// The fault injection question: whether `fault` fires at `place`, and in which form from 1 up.
inline Question fault_question(Fault fault, Name place, std::uint32_t forms, std::uint32_t odds) {
  const Topic& topic = topic_of(fault);
  return {place[topic.hash], topic, forms + 1, odds};
}

}  // namespace lastseat::sim
