#include "tests/mutation/fatal_sets.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "tests/mutation/in_parallel.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::mutation {
namespace {

constexpr std::uint64_t seeds_per_round = 40;

bool includes(const Mutants& mutants, const Mutants& some) {
  return std::ranges::all_of(some,
                             [&](const Mutant* each) { return std::ranges::count(mutants, each); });
}

// Most of the survivors that the sale reaches, but no set that is already known to be fatal.
Mutants draw(const Mutants& survivors, const std::string& sale, const std::vector<FatalSet>& known,
             std::uint64_t lot) {
  const auto next_below = [&](std::size_t limit) { return (lot = traces::hash_of(lot)) % limit; };
  Mutants drawn;
  for (const Mutant* survivor : survivors) {
    if (std::ranges::count(survivor->scenarios, sale) != 0 && next_below(8) != 0)
      drawn.push_back(survivor);
  }
  for (const FatalSet& set : known) {
    if (includes(drawn, set.members))
      std::erase(drawn, set.members[next_below(set.members.size())]);
  }
  return drawn;
}

// Puts back each guard without whose loss one of `seeds` seeds, from the failing one on, still
// fails.
void pare(FatalSet& set, std::uint64_t seeds) {
  for (std::size_t index = 0; index < set.members.size();) {
    Mutants fewer = set.members;
    std::erase(fewer, set.members[index]);
    const std::optional<Kill> kill = hunt(fewer, set.kill.scenario, set.kill.seed, seeds);
    if (kill) {
      index = kill->seed == set.kill.seed ? index : 0;
      set = {std::move(fewer), *kill};
    } else {
      ++index;
    }
  }
}

bool is_known(const FatalSet& set, const std::vector<FatalSet>& known) {
  return std::ranges::any_of(
      known, [&](const FatalSet& other) { return includes(set.members, other.members); });
}

}  // namespace

std::vector<FatalSet> find_fatal_sets(const Mutants& survivors,
                                      const std::vector<std::string>& sales, std::uint64_t runs) {
  std::vector<FatalSet> known;
  for (std::uint64_t first_seed = 1; first_seed <= runs; first_seed += seeds_per_round) {
    std::vector<std::optional<FatalSet>> found(sales.size());
    in_parallel(sales.size(), [&](std::size_t index) {
      const Mutants drawn =
          draw(survivors, sales[index], known, traces::hash_of(first_seed, index));
      const std::optional<Kill> kill = hunt(drawn, sales[index], first_seed, seeds_per_round);
      if (kill) pare(found[index].emplace(FatalSet{drawn, *kill}), 1);
    });
    for (std::optional<FatalSet>& set : found) {
      if (!set || is_known(*set, known)) continue;
      // A mutant that only shifts the timing can seem to matter in a single seed.
      if (set->members.size() > 1) pare(*set, runs);
      if (set->members.empty()) {
        throw std::runtime_error(set->kill.scenario + " fails with no mutant, at seed " +
                                 std::to_string(set->kill.seed));
      }
      if (is_known(*set, known)) continue;
      std::erase_if(known,
                    [&](const FatalSet& wider) { return includes(wider.members, set->members); });
      known.push_back(std::move(*set));
    }
  }
  return known;
}

}  // namespace lastseat::mutation
