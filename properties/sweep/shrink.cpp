#include "properties/sweep/shrink.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "properties/sweep/runner.hpp"
#include "sim/choosers/recording_chooser.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "sim/choosers/variation_chooser.hpp"

namespace lastseat::properties {
namespace {

using traces::Choice;
using traces::Nature;

// A race often needs a fault or an extra buyer only for timing. These look for other timings.
constexpr std::array<sim::Variation, 4> retimings = {{
    {.timing = 1000},
    {.timing = 300, .plan = 300},
    {.timing = 1000, .plan = 1000, .detour = 500},
    {.timing = 500, .plan = 500, .detour = 500, .dropped_faults = 700, .like_faults = true},
}};
constexpr std::array<sim::Variation, 4> fresh_starts = {{
    {.timing = 300, .plan = 1000, .like_faults = true, .other_faults = true},
    {.timing = 1000, .plan = 500, .detour = 500, .like_faults = true, .other_faults = true},
    {.timing = 1000, .plan = 1000, .detour = 1000, .dropped_faults = 1000, .like_faults = true},
    {.timing = 1000, .plan = 1000, .detour = 1000, .dropped_faults = 1000, .other_faults = true},
}};
constexpr std::uint64_t attempts_per_variation = 50;
// A run of real processes costs hundreds of simulated ones. Its result may vary by machine anyway.
constexpr std::uint64_t costly_attempts_per_variation = 2;
constexpr std::chrono::seconds usual_costly_shrink(20);
// A heavy service gets longer, or it would have no time to lose even one buyer.
constexpr std::chrono::seconds longest_costly_shrink(50);
constexpr std::uint64_t fewest_costly_runs = 16;

auto size_of(const RunInputs& inputs) {
  std::uint64_t sum = 0;
  for (const Choice& choice : inputs.choices) sum += choice.value;
  return std::tuple(count_choices(inputs.choices, Nature::sale), inputs.cast.size(),
                    count_choices(inputs.choices, Nature::fault),
                    count_choices(inputs.choices, Nature::detour), inputs.choices.size(), sum);
}

// Each step makes `best_` strictly smaller by `size_of`, so shrinking terminates.
class Shrinker {
 public:
  Shrinker(const sim::Scenario& scenario, RunInputs inputs, const std::string& property,
           const ShrinkOptions& options)
      : options_(options),
        runner_(scenario, {&property, 1}, Judge::Stop::at_first_failure),
        faults_enabled_(scenario.faults.enabled),
        best_(std::move(inputs)) {}

  RunInputs run() {
    sim::ReplayChooser chooser(best_.choices);
    std::optional<RunInputs> first = fails(best_.cast, chooser);
    if (!first) return best_;
    best_ = std::move(*first);
    // Drawn keys shrink before buyers, or two buyers could become one buyer with two orders.
    do {
      zero_choices(Nature::sale);
    } while (retime_without(Nature::sale));
    do {
      simplify();
    } while (delete_a_buyer_and_a_topic() || retime_without_a_buyer() ||
             retime_without(Nature::fault) || retime_without(Nature::detour));
    return best_;
  }

 private:
  bool is_costly() const { return !runner_.target().replays_exactly(); }

  bool is_out_of_time() const {
    const auto allowed = runs_ < fewest_costly_runs ? longest_costly_shrink : usual_costly_shrink;
    return is_costly() && std::chrono::steady_clock::now() - start_ > allowed;
  }

  void simplify() {
    while (!spent_) {
      const auto before = size_of(best_);
      delete_buyers();
      for (const Nature nature : {Nature::sale, Nature::fault, Nature::detour, Nature::plan,
                                  Nature::timing, Nature::order}) {
        zero_choices(nature);
      }
      if (size_of(best_) == before) lower_choices();
      if (size_of(best_) == before) return;
    }
  }

  // Delta debugging (Zeller and Hildebrandt, 2002). Unlike ddmin, it only removes chunks, and never
  // tries one alone. `remove` takes a chunk's start and length, and says whether it was removed.
  void remove_chunks(const auto& count, const auto& remove) {
    for (std::size_t length = std::bit_ceil(count()); length > 0; length /= 2) {
      for (std::size_t start = 0; start < count() && !spent_;) {
        if (!remove(start, std::min(length, count() - start))) start += length;
      }
    }
  }

  void delete_buyers() {
    remove_chunks([&] { return best_.cast.size(); },
                  [&](std::size_t start, std::size_t length) {
                    return length < best_.cast.size() && accept(without_buyers(start, length));
                  });
  }

  void zero_choices(Nature nature) {
    remove_chunks([&] { return std::size_t{count_choices(best_.choices, nature)}; },
                  [&](std::size_t start, std::size_t length) {
                    return accept(without_choices(nature, start, length));
                  });
  }

  void lower_choices() {
    for (std::size_t i = 0; i < best_.choices.size(); ++i) {
      const std::uint64_t name = best_.choices[i].name;
      const auto lower_to = [&](std::uint32_t value) {
        if (i >= best_.choices.size() || best_.choices[i].name != name) return false;
        RunInputs candidate = best_;
        candidate.choices[i].value = value;
        return accept(candidate);
      };
      // A binary search, since lower values are milder and the failing ones are usually higher.
      for (std::uint32_t low = 0, high = best_.choices[i].value; high - low > 1 && !spent_;) {
        const std::uint32_t middle = low == 0 ? 1 : low + (high - low) / 2;
        (lower_to(middle) ? high : low) = middle;
      }
    }
  }

  // An extra buyer may serve only to push the rivals onto the same seat. Resetting one topic's
  // choices to 0 can have the same effect without that buyer.
  bool delete_a_buyer_and_a_topic() {
    std::set<std::string> topics;
    for (const Choice& choice : best_.choices) topics.insert(choice.topic);
    for (std::size_t i = 0; i < best_.cast.size() && best_.cast.size() > 1 && !spent_; ++i) {
      for (const std::string& topic : topics) {
        RunInputs candidate = without_buyers(i, 1);
        std::erase_if(candidate.choices,
                      [&](const Choice& choice) { return choice.topic == topic; });
        if (accept(candidate)) return true;
      }
    }
    return false;
  }

  bool retime_without_a_buyer() {
    const std::size_t count = best_.cast.size();
    const auto without_one = [&](std::size_t i) { return without_buyers(i, 1); };
    const std::uint32_t faults = count_choices(best_.choices, Nature::fault);
    if (count > 1 && retime(retimings, count, without_one, faults)) return true;
    // Few bugs need three buyers, so try wider variations too, and allow one more fault.
    return count > 2 && retime(fresh_starts, count, without_one, faults + 1);
  }

  bool retime_without(Nature nature) {
    const std::uint32_t faults = count_choices(best_.choices, Nature::fault);
    const std::uint32_t count = count_choices(best_.choices, nature);
    const auto without_one = [&](std::size_t i) { return without_choices(nature, i, 1); };
    return count > 0 &&
           retime(retimings, count, without_one, nature == Nature::fault ? faults - 1 : faults);
  }

  // Takes the candidates in turn, so that an easy one is found before much is spent on the rest.
  bool retime(std::span<const sim::Variation> variations, std::size_t candidates,
              const auto& candidate_at, std::uint32_t max_faults) {
    const std::uint64_t each = is_costly() ? costly_attempts_per_variation : attempts_per_variation;
    for (std::uint64_t attempt = 0; attempt < each * variations.size(); ++attempt) {
      sim::Variation variation = variations[attempt % variations.size()];
      variation.max_faults = max_faults;
      for (std::size_t i = 0; i < candidates; ++i) {
        if (spent_) return false;
        const RunInputs candidate = candidate_at(i);
        sim::VariationChooser chooser(candidate.choices, variation, ++retiming_seed_,
                                      faults_enabled_);
        if (accept(candidate.cast, chooser)) return true;
      }
    }
    return false;
  }

  RunInputs without_buyers(std::size_t start, std::size_t length) const {
    RunInputs inputs = best_;
    const auto first = inputs.cast.begin() + static_cast<std::ptrdiff_t>(start);
    inputs.cast.erase(first, first + static_cast<std::ptrdiff_t>(length));
    return inputs;
  }

  // `start` counts only the choices of this nature.
  RunInputs without_choices(Nature nature, std::size_t start, std::size_t length) const {
    RunInputs inputs{best_.mode, best_.cast};
    std::size_t seen = 0;
    for (const Choice& choice : best_.choices) {
      if (choice.nature == nature) ++seen;
      const bool removed = choice.nature == nature && seen > start && seen <= start + length;
      if (!removed) inputs.choices.push_back(choice);
    }
    return inputs;
  }

  bool accept(const RunInputs& candidate) {
    // `best_` only shrinks, so a candidate that was rejected once would be rejected again.
    if (!tried_.insert(hash_of(candidate)).second) return false;
    sim::ReplayChooser chooser(candidate.choices);
    return accept(candidate.cast, chooser);
  }

  bool accept(const std::vector<std::uint32_t>& cast, sim::Chooser& chooser) {
    spent_ = spent_ || work_ >= options_.budget || is_out_of_time() ||
             (options_.on_progress && !options_.on_progress(best_));
    if (spent_) return false;
    std::optional<RunInputs> used = fails(cast, chooser);
    if (!used || size_of(*used) >= size_of(best_)) return false;
    best_ = std::move(*used);
    return true;
  }

  // Gives the choices that the run really used, if it breaks the property.
  std::optional<RunInputs> fails(const std::vector<std::uint32_t>& cast, sim::Chooser& chooser) {
    sim::RecordingChooser recorder(chooser);
    ++runs_;
    work_ += runner_.run(recorder, {.mode = best_.mode, .cast = cast}).events + cast.size();
    if (runner_.judge().failures().empty()) return std::nullopt;
    return RunInputs{best_.mode, cast, recorder.take_choices()};
  }

  const ShrinkOptions& options_;
  Runner runner_;
  sim::FaultSet faults_enabled_;
  RunInputs best_;
  std::set<std::uint64_t> tried_;
  std::uint64_t work_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t retiming_seed_ = 0;
  bool spent_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

RunInputs shrink(const sim::Scenario& scenario, RunInputs inputs, const std::string& property,
                 const ShrinkOptions& options) {
  return Shrinker(scenario, std::move(inputs), property, options).run();
}

}  // namespace lastseat::properties
