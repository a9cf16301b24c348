// Takes the sound service's guards out, and sees whether a sweep notices.
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>

#include <fmt/format.h>

#include "tests/mutation/excuses.hpp"
#include "tests/mutation/fatal_sets.hpp"
#include "tests/mutation/in_parallel.hpp"

namespace lastseat::mutation {
namespace {

struct Fate {
  std::string_view verdict;
  std::string detail;
};

std::string in_words(const Kill& kill) {
  return fmt::format("{}, {} seed {}", kill.property, kill.scenario, kill.seed);
}

Fate fate_of_survivor(const Mutant& mutant, const std::vector<FatalSet>& smallest_first) {
  for (const FatalSet& set : smallest_first) {
    if (std::ranges::count(set.members, &mutant) == 0) continue;
    std::string detail = in_words(set.kill);
    for (const Mutant* other : set.members) {
      if (other != &mutant) detail += "\n            with " + other->name();
    }
    return {set.members.size() == 1 ? "killed" : "covered", detail};
  }
  if (const std::optional<std::string_view> excuse = excuse_for(mutant))
    return {"argued", std::string(*excuse)};
  return {"SURVIVED", mutant.statement};
}

int run(std::uint64_t runs, const std::vector<std::string>& sales) {
  const std::vector<Mutant> mutants = make_mutants(sales);
  fmt::print(stderr, "trying {} mutants one at a time\n", mutants.size());
  std::vector<std::optional<Kill>> kills(mutants.size());
  in_parallel(mutants.size(),
              [&](std::size_t index) { kills[index] = hunt(mutants[index], runs); });

  Mutants survivors;
  for (std::size_t index = 0; index < mutants.size(); ++index) {
    if (!kills[index] && mutants[index].kind != Mutant::Kind::answer)
      survivors.push_back(&mutants[index]);
  }
  fmt::print(stderr, "trying the {} survivors together\n", survivors.size());
  std::vector<FatalSet> sets = find_fatal_sets(survivors, sales, 3 * runs);
  std::ranges::sort(sets, {},
                    [](const FatalSet& set) { return std::pair(set.members.size(), set.members); });

  std::map<std::string_view, int> counts;
  for (std::size_t index = 0; index < mutants.size(); ++index) {
    const Fate fate = kills[index] ? Fate{"killed", in_words(*kills[index])}
                                   : fate_of_survivor(mutants[index], sets);
    fmt::print("{:9} {}\n            {}\n", fate.verdict, mutants[index].name(), fate.detail);
    ++counts[fate.verdict];
  }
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
    return lastseat::mutation::run(runs, words.size() > 1
                                             ? std::vector(words.begin() + 1, words.end())
                                             : lastseat::mutation::sound_scenarios());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
