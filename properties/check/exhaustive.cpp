#include "properties/check/exhaustive.hpp"

#include <deque>
#include <thread>

#include "properties/check/walker.hpp"

namespace lastseat::properties::exhaustive {

namespace {

SearchResult search_once(const sim::Scenario& scenario, const SearchOptions& options) {
  Frontier frontier(options);
  std::deque<Walker> walkers;
  while (walkers.size() < options.jobs) walkers.emplace_back(scenario, frontier, walkers.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(walkers.size());
    for (Walker& walker : walkers) threads.emplace_back(&Walker::work, &walker);
    while (!frontier.wait_for_end()) {
      if (frontier.bytes() > options.memory_bytes) {
        frontier.stop(SearchResult::End::memory);
      } else if (options.on_progress && !options.on_progress(frontier.counts())) {
        frontier.stop(SearchResult::End::interrupted);
      }
    }
  }
  SearchResult result = frontier.take_result();
  for (const Walker& walker : walkers) {
    result.coverage.add(walker.coverage());
    result.counts.replays += walker.replays();
  }
  return result;
}

}  // namespace

SearchResult search(const sim::Scenario& scenario, const SearchOptions& options) {
  // A design that cannot start says so here, where its exception is in ordinary memory.
  const sim::Simulator can_start(scenario);
  SearchResult result = search_once(scenario, options);
  if (result.end != SearchResult::End::cyclic) return result;
  // The reduction needs a state's successors to be finished first, which a cycle prevents.
  SearchOptions cautious = options;
  cautious.reduce = false;
  return search_once(scenario, cautious);
}

}  // namespace lastseat::properties::exhaustive
