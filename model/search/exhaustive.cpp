#include "model/search/exhaustive.hpp"

#include <deque>
#include <thread>

#include "model/search/walker.hpp"

namespace lastseat::model::exhaustive {

namespace {

SearchResult search_once(const sim::Scenario& scenario, const std::vector<Referee*>& referees,
                         const SearchOptions& options) {
  Frontier frontier(options);
  std::deque<Walker> walkers;
  for (Referee* const referee : referees) walkers.emplace_back(scenario, *referee, frontier);
  {
    std::vector<std::jthread> threads;
    threads.reserve(walkers.size());
    for (Walker& walker : walkers) {
      threads.emplace_back([&frontier, &walker] {
        while (std::optional<Trial> trial = frontier.take()) {
          try {
            walker.execute(std::move(*trial));
          } catch (...) {
            frontier.fail(std::current_exception());
          }
          frontier.put_down();
        }
      });
    }
    while (!frontier.wait_for_end()) {
      if (frontier.bytes() > options.memory_bytes) {
        frontier.stop(SearchResult::End::out_of_memory);
      } else if (options.on_progress && !options.on_progress(frontier.counts())) {
        frontier.stop(SearchResult::End::stopped);
      }
    }
  }
  return frontier.take_result();
}

}  // namespace

SearchResult search(const sim::Scenario& scenario, const std::vector<Referee*>& referees,
                    const SearchOptions& options) {
  SearchResult result = search_once(scenario, referees, options);
  if (result.end != SearchResult::End::cyclic) return result;
  // The reduction learns a state's future from its successors, which it cannot do round a cycle.
  SearchOptions cautious = options;
  cautious.reduce = false;
  return search_once(scenario, referees, cautious);
}

}  // namespace lastseat::model::exhaustive
