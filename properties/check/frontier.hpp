#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "properties/check/graph.hpp"

namespace lastseat::properties::exhaustive {

// The state that a search's threads share: the graph, the pending trials and the results. Trials
// are taken in pseudo-random order, which finds a counterexample far sooner than depth-first order.
// When many are pending, the newest is taken first, to bound memory.
class Frontier {
 public:
  explicit Frontier(const SearchOptions& search_options)
      : options(search_options), graph_(search_options) {}

  // Waits for a trial, or returns nothing once the search is over. Call `finish_trial` after each.
  std::optional<Trial> take();
  void finish_trial();
  std::optional<Trial> arrive(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue* event_queue);

  void note_outcome(std::uint64_t outcome);
  void note_failures(const std::vector<traces::Failure>& failures,
                     const std::vector<traces::Choice>& choices);
  void stop(SearchResult::End why);
  void fail(std::exception_ptr exception);

  // Returns false if the search is still going after a moment.
  bool wait_for_end();
  SearchCounts counts();
  std::uint64_t bytes();
  SearchResult take_result();

  const SearchOptions& options;

 private:
  bool is_over() const { return stopped_ || (graph_.ready.empty() && busy_ == 0); }

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable end_;
  Graph graph_;
  int busy_ = 0;
  bool stopped_ = false;
  std::exception_ptr exception_;
  std::uint64_t executions_ = 0;
  SearchResult result_;
};

}  // namespace lastseat::properties::exhaustive
