#include "properties/check/frontier.hpp"

#include <algorithm>
#include <chrono>

#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {
namespace {

constexpr std::size_t most_trials_to_shuffle = 50'000;

}  // namespace

std::optional<Trial> Frontier::take() {
  std::unique_lock lock(mutex_);
  std::vector<Trial>& trials = graph_.ready;
  work_.wait(lock, [&] { return is_over() || !trials.empty(); });
  if (is_over()) return std::nullopt;
  if (trials.size() < most_trials_to_shuffle)
    std::swap(trials[traces::hash_of(executions_) % trials.size()], trials.back());
  Trial trial = std::move(trials.back());
  trials.pop_back();
  ++busy_;
  ++executions_;
  if (!trials.empty()) work_.notify_one();
  return trial;
}

std::optional<Trial> Frontier::arrive(Node& from, const Move& move, std::uint64_t state,
                                      const sim::EventQueue* event_queue) {
  const std::scoped_lock lock(mutex_);
  std::optional<Trial> next = graph_.arrive(from, move, state, event_queue);
  if (!graph_.ready.empty()) work_.notify_one();
  return next;
}

void Frontier::finish_trial() {
  const std::scoped_lock lock(mutex_);
  --busy_;
  if (!is_over()) return;
  work_.notify_all();
  end_.notify_all();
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
  return {executions_, graph_.states(), graph_.rests()};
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
