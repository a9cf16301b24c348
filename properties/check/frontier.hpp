#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "properties/check/graph.hpp"

namespace lastseat::properties::exhaustive {

// What the threads of one search share: the graph, the trials still to run, and what has been
// found. Trials are taken in a scattered order, which meets a counterexample far sooner than
// depth-first order does. Once the pile is large, taking the newest first keeps it from growing.
class Frontier {
 public:
  explicit Frontier(const SearchOptions& search_options)
      : options(search_options), graph_(search_options) {}

  // Waits for a trial; nothing once the search is over. Each trial taken needs one `put_down`.
  std::optional<Trial> take();
  void put_down();
  // As Graph::arrive.
  std::optional<Trial> arrive(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue* event_queue);

  void note_outcome(std::uint64_t outcome);
  void note_failures(const std::vector<traces::Failure>& failures,
                     const std::function<std::vector<traces::Choice>()>& choices);
  void stop(SearchResult::End why);
  void fail(std::exception_ptr exception);

  // Returns false if the search is still going after a moment.
  bool wait_for_end();
  SearchCounts counts();
  std::uint64_t bytes();
  // Rethrows what `fail` was given.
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
