#include "properties/check/move.hpp"

namespace lastseat::properties::exhaustive {

void Budget::spend(traces::Nature nature) {
  if (nature == traces::Nature::fault) ++faults;
  if (nature == traces::Nature::detour) ++detours;
}

Move::Plan Move::plan() const {
  Plan plan{event};
  for (const Answer& answer : answers) plan.values.push_back(answer.value);
  return plan;
}

Budget Move::spent_after(Budget before) const {
  for (const Answer& answer : answers) {
    if (answer.value != 0) before.spend(answer.nature);
  }
  return before;
}

std::optional<Move::Plan> Move::successor(const Budget& before, const Budget& bounds) const {
  std::optional<std::size_t> last_to_turn;
  Budget spent = before;
  for (std::size_t place = 0; place < answers.size(); ++place) {
    const Answer& answer = answers[place];
    Budget if_turned = spent;
    if_turned.spend(answer.nature);
    if (answer.value + 1 < answer.options && bounds.covers(if_turned)) last_to_turn = place;
    if (answer.value != 0) spent = if_turned;
  }
  if (!last_to_turn) return std::nullopt;
  Plan next = plan();
  next.values.resize(*last_to_turn + 1);
  ++next.values.back();
  return next;
}

}  // namespace lastseat::properties::exhaustive
