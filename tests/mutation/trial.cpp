#include "tests/mutation/trial.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include <fmt/format.h>

#include "properties/judge.hpp"
#include "sim/choosers/random_chooser.hpp"
#include "sim/linked/simulator.hpp"
#include "sim/provider/payment_provider.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/mutation/mutating_ports.hpp"

namespace lastseat::mutation {
namespace {

using Kind = Mutant::Kind;

constexpr std::uint64_t survey_seeds = 300;

struct Bench {
  Bench(const std::string& name, const Mutants& mutants)
      : scenario(sim::load_scenario(name)),
        mutator(mutants),
        simulator(scenario, &mutator),
        judge(terms_of(scenario), {}, properties::Judge::Stop::at_first_failure) {}

  std::uint64_t run(std::uint64_t seed) {
    sim::RandomChooser chooser(seed, scenario.faults.enabled);
    return simulator.run(chooser, judge).digest;
  }
  bool fails(std::uint64_t seed) {
    run(seed);
    return !judge.failures().empty();
  }
  Kill kill(std::uint64_t seed) const {
    return {scenario.name, seed, judge.failures().front().property};
  }
  std::uint64_t survey() {
    std::uint64_t digest = 0;
    for (std::uint64_t seed = 1; seed <= survey_seeds; ++seed) digest += run(seed);
    return digest;
  }

  sim::Scenario scenario;
  Mutator mutator;
  sim::Simulator simulator;
  properties::Judge judge;
};

// Lines would move with every edit, so a mutant is placed by its file and its statement's opening.
std::string place_of(impl::Site site, std::string_view text) {
  constexpr std::size_t opening = 36;
  const std::string_view file = site.file;
  return fmt::format("{} `{}`", file.substr(file.rfind('/') + 1), text.substr(0, opening));
}

std::vector<Mutant> mutants_of(const Mutator::Use& use) {
  const std::string_view text = use.text;
  std::vector<Mutant> mutants;
  const auto add = [&](Kind kind, std::string what, Span span = {}) {
    mutants.push_back({kind, impl::text_hash(text), span.offset, span.length,
                       place_of(use.site, text), std::move(what), use.text});
  };
  const auto drop = [&](Kind kind, Span span) {
    add(kind, fmt::format("drop `{}`", text.substr(span.offset, span.length)), span);
  };
  if (text.starts_with("CREATE UNIQUE INDEX")) drop(Kind::unique_index, {7, 6});
  if (text.starts_with("CREATE") || text.starts_with("ALTER")) return mutants;
  // A plain read outside a transaction decides nothing by itself: the write that follows does.
  if (use.in_transaction || writes_or_locks(text)) {
    for (const Span& term : where_terms(text)) drop(Kind::where_term, term);
  }
  for (const Span& clause : lock_clauses(text)) drop(Kind::lock_clause, clause);
  const bool only_counts = writes_or_locks(text) && !text.starts_with("SELECT") &&
                           text.find(" RETURNING ") == std::string_view::npos;
  if (only_counts && use.has_changed_nothing) add(Kind::row_count, "ignore the row count");
  if (use.follows_a_lock && writes_or_locks(text)) add(Kind::transaction, "commit before it");
  return mutants;
}

}  // namespace

std::vector<std::string> sound_scenarios() {
  constexpr std::uint32_t most_buyers = 50;
  std::vector<std::string> names = sim::builtin_scenarios();
  std::erase_if(names, [](const std::string& name) {
    const sim::Scenario scenario = sim::load_scenario(name);
    return !scenario.expect.empty() || scenario.buyers.count > most_buyers;
  });
  return names;
}

std::vector<Mutant> make_mutants(const std::vector<std::string>& scenarios) {
  std::vector<Mutant> all;
  for (const std::string& name : scenarios) {
    Bench plain(name, {});
    const std::uint64_t digest = plain.survey();
    std::vector<Mutant> here;
    for (const auto& [hash, use] : plain.mutator.statements) {
      std::ranges::move(mutants_of(use), std::back_inserter(here));
    }
    for (const auto& [operation, site] : plain.mutator.keyed_calls) {
      here.push_back({.kind = Kind::idempotency_key,
                      .target = static_cast<std::uint64_t>(operation),
                      .place = place_of(site, sim::name_of(operation)),
                      .what = "send no idempotency key"});
    }
    for (std::size_t index = 0; index < wrong_answers().size(); ++index) {
      const WrongAnswer& wrong = wrong_answers()[index];
      if (wrong.scenario == name)
        here.push_back(
            {.kind = Kind::answer, .target = index, .place = wrong.place, .what = wrong.what});
    }
    for (Mutant& mutant : here) {
      auto known = std::ranges::find_if(all, [&](const Mutant& other) {
        return other.kind == mutant.kind && other.target == mutant.target &&
               other.offset == mutant.offset && other.length == mutant.length;
      });
      // If lying about a row count changes no run, the service does not read it: there is no guard.
      const bool is_new = known == all.end();
      if (is_new && mutant.kind == Kind::row_count && Bench(name, {&mutant}).survey() == digest)
        continue;
      if (is_new) known = all.insert(known, std::move(mutant));
      known->scenarios.push_back(name);
    }
  }
  std::ranges::sort(all, {}, &Mutant::name);
  return all;
}

std::optional<Kill> hunt(const Mutant& mutant, std::uint64_t runs) {
  std::deque<Bench> benches;
  for (const std::string& name : mutant.scenarios) benches.emplace_back(name, Mutants{&mutant});
  for (std::uint64_t seed = 1; seed <= 1 + runs / benches.size(); ++seed) {
    for (Bench& bench : benches) {
      if (bench.fails(seed)) return bench.kill(seed);
    }
  }
  return std::nullopt;
}

std::optional<Kill> hunt(const Mutants& mutants, const std::string& sale, std::uint64_t first_seed,
                         std::uint64_t seeds) {
  Bench bench(sale, mutants);
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    if (bench.fails(seed)) return bench.kill(seed);
  }
  return std::nullopt;
}

}  // namespace lastseat::mutation
