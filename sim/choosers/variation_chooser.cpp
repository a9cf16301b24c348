#include "sim/choosers/variation_chooser.hpp"

#include <algorithm>
#include <array>

namespace lastseat::sim {

Variation Variation::for_seed(std::uint64_t seed) {
  const auto pick = [seed](int what, const std::array<std::uint32_t, 4>& shares) {
    return shares[traces::hash_of(4, what, seed) % shares.size()];
  };
  return {.timing = pick(0, {100, 300, 1000, 1000}),
          .plan = pick(1, {0, 0, 200, 1000}),
          .detour = pick(2, {0, 0, 200, 1000}),
          .sale = pick(6, {0, 0, 0, 500}),
          .dropped_faults = pick(3, {0, 0, 0, 500}),
          .like_faults = pick(4, {0, 0, 1, 1}) != 0,
          .other_faults = pick(5, {0, 0, 1, 1}) != 0};
}

VariationChooser::VariationChooser(std::span<const traces::Choice> choices,
                                   const Variation& variation, std::uint64_t seed,
                                   RandomChooser::Faults enabled)
    : recorded_(choices),
      random_(seed, enabled),
      variation_(variation),
      straying_(traces::hash_of(5, seed)) {
  for (const traces::Choice& choice : choices) {
    if (choice.nature != Nature::fault) continue;
    const std::uint64_t kind = impl::text_hash(choice.topic);
    if (std::ranges::count(recorded_kinds_, kind) == 0) recorded_kinds_.push_back(kind);
  }
}

std::uint32_t VariationChooser::choose(const Question& question) {
  const Nature nature = question.topic.nature;
  if (nature == Nature::fault) {
    const std::uint32_t value = faults_ < variation_.max_faults ? choose_fault(question) : 0;
    if (value != 0) ++faults_;
    return value;
  }
  const std::uint32_t share = nature == Nature::plan     ? variation_.plan
                              : nature == Nature::detour ? variation_.detour
                              : nature == Nature::sale   ? variation_.sale
                                                         : variation_.timing;
  return strays(question, share) ? random_.choose(question) : recorded_.choose(question);
}

bool VariationChooser::strays(const Question& question, std::uint32_t share) const {
  return traces::mix(straying_, question.name.hash) % 1000 < share;
}

std::uint32_t VariationChooser::choose_fault(const Question& question) {
  const std::uint32_t recorded = recorded_.choose(question);
  if (recorded != 0 && !strays(question, variation_.dropped_faults)) return recorded;
  // Editing the code renames the calls in it, so the recorded faults are also tried elsewhere.
  if (variation_.like_faults && std::ranges::count(recorded_kinds_, question.topic.hash) != 0) {
    return random_.draw(question, std::min(question.odds * 3, std::max(question.odds, 500U)));
  }
  return variation_.other_faults ? random_.choose(question) : 0;
}

}  // namespace lastseat::sim
