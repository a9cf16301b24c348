#include "properties/check/frontier.hpp"

#include <algorithm>
#include <chrono>

#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {
namespace {

// A jump needs a long replay. Jumps thin out as a search grows, since it then probably holds.
constexpr std::uint64_t jump_after(std::uint64_t executions) {
  return executions + 8 + executions / 500;
}

}  // namespace

Frontier::Frontier(const SearchOptions& search_options)
    : options(search_options), graph_(search_options), ready_(search_options.jobs) {
  ready_.front().push_back(graph_.begin());
}

// The lock is held for far less time than it takes to sleep and wake.
std::unique_lock<std::mutex> Frontier::lock_briefly() {
  for (int tries = 0; tries < 500; ++tries) {
    if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
  }
  return std::unique_lock(mutex_);
}

bool Frontier::has_trials() const {
  return !std::ranges::all_of(ready_, &std::deque<Trial>::empty);
}

std::optional<Trial> Frontier::take(std::size_t walker) {
  std::unique_lock lock = lock_briefly();
  ++idle_;
  work_.wait(lock, [&] { return is_over() || has_trials(); });
  if (is_over()) {
    work_.notify_all();
    end_.notify_all();
    return std::nullopt;
  }
  --idle_;
  std::deque<Trial>& own = ready_[walker];
  if (own.empty()) {
    // The oldest probably has the most work below it.
    std::deque<Trial>& other = *std::ranges::max_element(ready_, {}, &std::deque<Trial>::size);
    own.push_back(std::move(other.front()));
    other.pop_front();
  }
  auto chosen = own.end() - 1;
  if (++executions_ == next_jump_) {
    next_jump_ = jump_after(executions_);
    chosen -= static_cast<std::ptrdiff_t>(traces::hash_of(executions_) % own.size());
  }
  Trial trial = std::move(*chosen);
  own.erase(chosen);
  if (idle_ > 0 && has_trials()) work_.notify_one();
  return trial;
}

std::optional<Trial> Frontier::arrive(std::size_t walker, Node& from, const Move& move,
                                      std::uint64_t state, const sim::EventQueue* event_queue) {
  const std::unique_lock lock = lock_briefly();
  if (stopped_) return std::nullopt;
  std::optional<Trial> next = graph_.arrive(from, move, state, event_queue, ready_[walker]);
  if (idle_ > 0 && has_trials()) work_.notify_one();
  return next;
}

void Frontier::note_outcome(std::uint64_t outcome) {
  const std::scoped_lock lock(mutex_);
  result_.outcomes.insert(outcome);
}

void Frontier::note_failures(const std::vector<traces::Failure>& failures,
                             const std::vector<traces::Choice>& choices) {
  if (!options.keep_going) stop(SearchResult::End::failure);
  const std::scoped_lock lock(mutex_);
  if (!options.keep_going && !result_.counterexamples.empty()) return;
  for (const traces::Failure& failure : failures) {
    const bool known = std::ranges::any_of(
        result_.counterexamples,
        [&](const Counterexample& found) { return found.failure.property == failure.property; });
    if (!known) result_.counterexamples.push_back({failure, choices});
  }
}

void Frontier::stop(SearchResult::End why) {
  const std::scoped_lock lock(mutex_);
  if (is_over()) return;
  stopped_ = true;
  result_.end = why;
  work_.notify_all();
  end_.notify_all();
}

void Frontier::fail(std::exception_ptr exception) {
  stop(SearchResult::End::interrupted);
  const std::scoped_lock lock(mutex_);
  if (!exception_) exception_ = std::move(exception);
}

bool Frontier::wait_for_end() {
  std::unique_lock lock(mutex_);
  return end_.wait_for(lock, std::chrono::milliseconds(100), [&] { return is_over(); });
}

SearchCounts Frontier::counts() {
  const std::scoped_lock lock(mutex_);
  return {.executions = executions_, .states = graph_.states(), .rests = graph_.rests()};
}

std::uint64_t Frontier::bytes() {
  const std::scoped_lock lock(mutex_);
  return graph_.bytes();
}

SearchResult Frontier::take_result() {
  if (exception_) std::rethrow_exception(exception_);
  if (!stopped_ && !graph_.is_finished()) result_.end = SearchResult::End::cyclic;
  result_.counts = counts();
  return std::move(result_);
}

}  // namespace lastseat::properties::exhaustive
