#include "sim/linked/sql/isolation/schedules.hpp"

#include <algorithm>
#include <functional>
#include <string>

namespace lastseat::sim::sql::isolation {

Schedules::Schedules(const Spec& spec, std::uint64_t most) : spec_(spec) {
  std::uint64_t count = are_generated() ? 1 : spec.permutations.size();
  std::uint64_t own_steps = 0;
  for (const Step& step : spec.steps) {
    own_steps = !sessions_.empty() && sessions_.back() == step.session ? own_steps + 1 : 1;
    sessions_.push_back(step.session);
    if (are_generated()) count = count * sessions_.size() / own_steps;
    if (count > most) {
      throw SpecError(0, "the spec has more than " + std::to_string(most) +
                             " schedules; use fewer steps, or choose some with permutation lines");
    }
  }
}

const Schedule* Schedules::next() {
  const std::size_t number = given_++;
  if (!are_generated())
    return number < spec_.permutations.size() ? &spec_.permutations[number] : nullptr;
  if (number > 0 && !std::ranges::next_permutation(sessions_).found) return nullptr;
  std::vector<std::size_t> next_step(spec_.sessions.size());
  for (std::size_t step = spec_.steps.size(); step-- > 0;)
    next_step[spec_.steps[step].session] = step;
  current_.clear();
  for (const std::size_t session : sessions_) current_.push_back({next_step[session]++});
  return &current_;
}

void Schedules::skip_same_start(std::size_t position) {
  std::sort(sessions_.begin() + static_cast<std::ptrdiff_t>(position) + 1, sessions_.end(),
            std::greater());
}

}  // namespace lastseat::sim::sql::isolation
