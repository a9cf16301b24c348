// Takes the sound service's guards out one at a time, and sees whether a sweep notices.
#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <map>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "tests/mutation/excuses.hpp"
#include "tests/mutation/trial.hpp"

namespace lastseat::mutation {
namespace {

// `runs` are shared among the scenarios that reach the mutant.
std::optional<Kill> hunt_for(const Mutant& mutant, std::uint64_t runs, Mutants beside = {}) {
  beside.push_back(&mutant);
  return hunt(beside, mutant.scenarios, 1 + runs / mutant.scenarios.size());
}

template <class Work>
void in_parallel(std::size_t count, Work work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
}

std::string in_words(const Kill& kill) {
  return fmt::format("{}, {} seed {}", kill.property, kill.scenario, kill.seed);
}

// Looks for another survivor in the same statement whose guard covers for this one's.
std::optional<std::string> find_cover(const Mutant& mutant, std::uint64_t runs,
                                      const Mutants& survivors) {
  for (const Mutant* other : survivors) {
    if (other == &mutant || other->target != mutant.target) continue;
    const std::optional<Kill> kill = hunt_for(mutant, runs, {other});
    if (kill && !hunt({other}, {kill->scenario}, kill->seed) &&
        !hunt({&mutant}, {kill->scenario}, kill->seed)) {
      return fmt::format("if we also {}: {}", other->what, in_words(*kill));
    }
  }
  return std::nullopt;
}

struct Fate {
  std::string_view verdict;
  std::string detail;
};

// For a mutant that has outlived the first sweep.
Fate examine(const Mutant& mutant, std::uint64_t runs, const Mutants& survivors) {
  if (const std::optional<Excuse> excuse = excuse_for(mutant))
    return {excuse->harmless ? "argued" : "untested", std::string(excuse->reason)};
  if (std::optional<std::string> cover = find_cover(mutant, runs / 3, survivors))
    return {"covered", std::move(*cover)};
  if (const std::optional<Kill> kill = hunt_for(mutant, 10 * runs))
    return {"killed", in_words(*kill)};
  return {"SURVIVED", "nothing explains it"};
}

int run(std::uint64_t runs, const std::vector<std::string>& scenarios) {
  const std::vector<Mutant> mutants =
      make_mutants(scenarios.empty() ? sound_scenarios() : scenarios);
  std::mutex printing;
  std::map<std::string_view, int> counts;
  const auto report = [&](const Mutant& mutant, const Fate& fate) {
    const std::scoped_lock lock(printing);
    fmt::print("{:9} {} ({})\n", fate.verdict, mutant.name(), fate.detail);
    std::fflush(stdout);
    ++counts[fate.verdict];
  };
  std::vector<std::optional<Kill>> kills(mutants.size());
  in_parallel(mutants.size(), [&](std::size_t index) {
    kills[index] = hunt_for(mutants[index], runs);
    if (kills[index]) report(mutants[index], {"killed", in_words(*kills[index])});
  });
  Mutants survivors;
  for (std::size_t index = 0; index < mutants.size(); ++index) {
    if (!kills[index]) survivors.push_back(&mutants[index]);
  }
  in_parallel(survivors.size(), [&](std::size_t index) {
    report(*survivors[index], examine(*survivors[index], runs, survivors));
  });
  fmt::print("{} mutants", mutants.size());
  for (const auto& [verdict, count] : counts) fmt::print(", {} {}", count, verdict);
  fmt::print("\n");
  return counts.contains("SURVIVED") ? 1 : 0;
}

}  // namespace
}  // namespace lastseat::mutation

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::uint64_t runs = 2000;
  if (!words.empty()) {
    const char* const end = words[0].data() + words[0].size();
    if (std::from_chars(words[0].data(), end, runs).ptr != end) {
      fmt::print(stderr, "usage: lastseat_mutate [RUNS [SCENARIO...]]\n");
      return 2;
    }
  }
  try {
    return lastseat::mutation::run(runs, {words.begin() + (words.empty() ? 0 : 1), words.end()});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
