// Takes the sound service's guards out one at a time, and sees whether a sweep notices.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <thread>

#include <fmt/format.h>

#include "tests/mutation/trial.hpp"

namespace lastseat::mutation {
namespace {

// Each mutant gets this many runs, shared among the scenarios that reach it.
constexpr std::uint64_t runs_per_mutant = 6000;

std::optional<Kill> hunt_for(const Mutant& mutant, Mutants beside = {}) {
  beside.push_back(&mutant);
  return hunt(beside, mutant.scenarios, runs_per_mutant / mutant.scenarios.size());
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
std::optional<Cover> find_cover(const Mutant& mutant, Mutants others) {
  std::optional<Kill> kill = hunt_for(mutant, others);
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
    if (needed.empty() ||
        !hunt(needed, {kill->scenario}, std::max<std::uint64_t>(kill->seed, 1000))) {
      return Cover{needed, *kill};
    }
    // These fail without the mutant, so they hide whatever it does. Put one of their guards back.
    std::erase(others, needed.front());
    kill = hunt_for(mutant, others);
  }
  return std::nullopt;
}

std::string in_words(const Kill& kill) {
  return fmt::format("{}, {} seed {}", kill.property, kill.scenario, kill.seed);
}

int run() {
  const std::vector<Mutant> mutants = make_mutants(sound_scenarios());
  std::vector<std::optional<Kill>> kills(mutants.size());
  in_parallel(mutants.size(), [&](std::size_t index) { kills[index] = hunt_for(mutants[index]); });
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
    covers[index] = find_cover(*survivors[index], std::move(others));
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

int main() { return lastseat::mutation::run(); }
