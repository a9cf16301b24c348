#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "model/search/branch.hpp"
#include "model/search/exhaustive.hpp"

namespace lastseat::model::exhaustive {

// What the threads of one search share: the branches still to try, and what has been found.
// Branches are taken in a scattered order, which meets a counterexample far sooner than depth-first
// order does. Once the pile is large, taking the newest first keeps it from growing.
class Frontier {
 public:
  explicit Frontier(const SearchOptions& search_options) : options(search_options) {}

  void add(std::unique_ptr<Branch> branch);
  // Waits for a branch. Null once the search is over. Each branch taken needs one `put_down`.
  std::unique_ptr<Branch> take();
  void put_down();

  void note_outcome(std::uint64_t outcome);
  void note_failures(const std::vector<traces::Failure>& failures,
                     const std::function<std::vector<traces::Choice>()>& choices);
  void stop(SearchResult::End why);
  void fail(std::exception_ptr exception);

  // Returns false if the search is still going after a moment.
  bool wait_for_end();
  SearchCounts counts() const { return {executions_.load(), visited.size()}; }
  // Rethrows what `fail` was given.
  SearchResult take_result();

  const SearchOptions& options;
  Visited visited;

 private:
  bool is_over() const { return stopped_ || (branches_.empty() && busy_ == 0); }

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable end_;
  std::vector<std::unique_ptr<Branch>> branches_;
  int busy_ = 0;
  bool stopped_ = false;
  std::exception_ptr exception_;
  std::atomic<std::uint64_t> executions_ = 0;
  SearchResult result_;
};

}  // namespace lastseat::model::exhaustive
