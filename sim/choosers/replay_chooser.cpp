#include "sim/choosers/replay_chooser.hpp"

#include <algorithm>

namespace lastseat::sim {

ReplayChooser::ReplayChooser(std::span<const traces::Choice> choices) {
  answers_.reserve(choices.size());
  for (const traces::Choice& choice : choices) answers_.emplace_back(choice.name, choice.value);
  std::ranges::sort(answers_);
}

std::uint32_t ReplayChooser::choose(const Question& question) {
  const auto found = std::ranges::lower_bound(answers_, std::pair(question.name.hash, 0U));
  if (found == answers_.end() || found->first != question.name.hash) return 0;
  return found->second < question.options ? found->second : 0;
}

}  // namespace lastseat::sim
