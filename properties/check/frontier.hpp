#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "properties/check/graph.hpp"

namespace lastseat::properties::exhaustive {

// The state that a search's threads share: the graph, the pending trials and the results. A walker
// mostly takes its own newest trial, which starts near where it is. Now and then it takes one at
// random, which finds a counterexample far sooner than depth-first order alone.
class Frontier {
 public:
  explicit Frontier(const SearchOptions& search_options);

  // Says that the walker has no trial, and waits for one. Returns nothing once the search is over.
  std::optional<Trial> take(std::size_t walker);
  std::optional<Trial> arrive(std::size_t walker, Node& from, const Move& move, std::uint64_t state,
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
  std::unique_lock<std::mutex> lock_briefly();
  bool has_trials() const;
  bool is_over() const { return stopped_ || (idle_ == ready_.size() && !has_trials()); }

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable end_;
  Graph graph_;
  std::vector<std::deque<Trial>> ready_;  // By walker, the newest last.
  std::size_t idle_ = 0;
  bool stopped_ = false;
  std::exception_ptr exception_;
  std::uint64_t executions_ = 0;
  std::uint64_t next_jump_ = 1;
  SearchResult result_;
};

}  // namespace lastseat::properties::exhaustive
