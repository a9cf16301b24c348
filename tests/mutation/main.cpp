// Takes the sound service's guards out one at a time, and sees whether a sweep notices.
#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <map>
#include <thread>

#include <fmt/format.h>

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

struct Cover {
  Mutants others;
  Kill kill;
};

// Looks for other survivors whose guards cover for this one's: taking theirs out is not noticed,
// and taking this one out as well is. `others` shrinks to the fewest that show it.
std::optional<Cover> find_cover(const Mutant& mutant, std::uint64_t runs, Mutants others) {
  std::optional<Kill> kill = hunt_for(mutant, runs, others);
  while (kill) {
    const auto fails = [&](Mutants set, bool with_mutant) {
      if (with_mutant) set.push_back(&mutant);
      return hunt(set, {kill->scenario}, kill->seed).has_value();
    };
    Mutants needed = others;
    for (const Mutant* other : others) {
      Mutants fewer = needed;
      std::erase(fewer, other);
      if (fails(fewer, true)) needed = std::move(fewer);
    }
    if (needed.empty() || !hunt(needed, {kill->scenario}, runs)) {
      return Cover{needed, *kill};
    }
    // These fail without the mutant, so they hide whatever it does. Put one of their guards back.
    std::erase(others, needed.front());
    kill = hunt_for(mutant, runs, others);
  }
  return std::nullopt;
}

std::string in_words(const Kill& kill) {
  return fmt::format("{}, {} seed {}", kill.property, kill.scenario, kill.seed);
}

int run(std::uint64_t runs, const std::vector<std::string>& scenarios) {
  const std::vector<Mutant> mutants =
      make_mutants(scenarios.empty() ? sound_scenarios() : scenarios);
  std::vector<std::optional<Kill>> kills(mutants.size());
  in_parallel(mutants.size(),
              [&](std::size_t index) { kills[index] = hunt_for(mutants[index], runs); });
  Mutants survivors;
  for (std::size_t index = 0; index < mutants.size(); ++index) {
    if (kills[index]) {
      fmt::print("killed    {} ({})\n", mutants[index].name(), in_words(*kills[index]));
    } else {
      survivors.push_back(&mutants[index]);
    }
  }
  std::fflush(stdout);
  std::vector<std::optional<Cover>> covers(survivors.size());
  in_parallel(survivors.size(), [&](std::size_t index) {
    Mutants others = survivors;
    std::erase(others, survivors[index]);
    covers[index] = find_cover(*survivors[index], runs, std::move(others));
  });
  for (std::size_t index = 0; index < survivors.size(); ++index) {
    fmt::print("{}  {}\n", covers[index] ? "covered " : "SURVIVED", survivors[index]->name());
    if (!covers[index]) continue;
    for (const Mutant* other : covers[index]->others)
      fmt::print("            by {}\n", other->name());
    fmt::print("            without them all: {}\n", in_words(covers[index]->kill));
  }
  const auto unexplained = std::ranges::count(covers, false, &std::optional<Cover>::has_value);
  fmt::print("{} mutants: {} killed, {} covered by other guards, {} survived\n", mutants.size(),
             mutants.size() - survivors.size(), std::ssize(survivors) - unexplained, unexplained);
  return unexplained == 0 ? 0 : 1;
}

}  // namespace
}  // namespace lastseat::mutation

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::uint64_t runs = 3000;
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
