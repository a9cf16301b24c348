#include "model/search/frontier.hpp"

#include <algorithm>
#include <chrono>

#include "traces/hash.hpp"

namespace lastseat::model::exhaustive {
namespace {

constexpr std::size_t most_branches_for_variety = 50'000;

}  // namespace

void Frontier::add(std::unique_ptr<Branch> branch) {
  const std::scoped_lock lock(mutex_);
  branches_.push_back(std::move(branch));
  work_.notify_one();
}

std::unique_ptr<Branch> Frontier::take() {
  std::unique_lock lock(mutex_);
  work_.wait(lock, [&] { return is_over() || !branches_.empty(); });
  if (is_over()) return nullptr;
  if (branches_.size() < most_branches_for_variety) {
    std::swap(branches_[traces::hash_of(executions_.load()) % branches_.size()], branches_.back());
  }
  std::unique_ptr<Branch> branch = std::move(branches_.back());
  branches_.pop_back();
  ++busy_;
  ++executions_;
  return branch;
}

void Frontier::put_down() {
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
                             const std::function<std::vector<traces::Choice>()>& choices) {
  if (!options.keep_going) stop(SearchResult::End::failure);
  const std::scoped_lock lock(mutex_);
  if (!options.keep_going && !result_.counterexamples.empty()) return;
  for (const traces::Failure& failure : failures) {
    const bool known = std::ranges::any_of(
        result_.counterexamples,
        [&](const Counterexample& found) { return found.failure.property == failure.property; });
    if (!known) result_.counterexamples.push_back({failure, choices()});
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
  stop(SearchResult::End::stopped);
  const std::scoped_lock lock(mutex_);
  if (!exception_) exception_ = std::move(exception);
}

bool Frontier::wait_for_end() {
  std::unique_lock lock(mutex_);
  return end_.wait_for(lock, std::chrono::milliseconds(100), [&] { return is_over(); });
}

SearchResult Frontier::take_result() {
  if (exception_) std::rethrow_exception(exception_);
  result_.counts = counts();
  return std::move(result_);
}

}  // namespace lastseat::model::exhaustive
