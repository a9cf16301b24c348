#include "properties/check/walker.hpp"

#include <stdexcept>

#include "properties/tally.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {
namespace {

using Outside = traces::RewindableHeap::Outside;

constexpr std::uint64_t history = (sim::Name() / "history").hash;

}  // namespace

Walker::Run::Run(const sim::Scenario& scenario, const SearchOptions& options)
    : simulator(scenario), judge(terms_of(scenario), options.properties, Judge::Stop::at_the_end) {}

void Walker::work() {
  try {
    if (frontier_.options.rewind && traces::RewindableHeap::is_linked)
      snapshots_.emplace(frontier_.options.bounds);
    run_trials();
  } catch (const std::bad_alloc&) {
    const Outside lasting;
    frontier_.fail(std::make_exception_ptr(std::bad_alloc()));
  } catch (const std::exception& error) {
    // The exception's text may be in the heap, which ends with this thread.
    const Outside lasting;
    frontier_.fail(snapshots_ ? std::make_exception_ptr(std::logic_error(error.what()))
                              : std::current_exception());
  } catch (...) {
    const Outside lasting;
    frontier_.fail(std::make_exception_ptr(std::logic_error("an exception of an unknown type")));
  }
  snapshots_.reset();
}

void Walker::run_trials() {
  const auto run = std::make_unique<Run>(scenario_, frontier_.options);
  run_ = run.get();
  take_trial();
  while (trial_) {
    run->choices.clear();
    run->outcome = {};
    run->reached_the_end = false;
    run->judge.reset();
    run->simulator.run(*this, *this, {.mode = traces::TimeMode::untimed, .explorer = this});
  }
}

bool Walker::take_trial() {
  const Outside lasting;
  trial_ = frontier_.take(number_);
  if (!trial_) return false;
  to_replay_.clear();
  replayed_ = nullptr;
  steps_to_replay_ = 0;
  for (const Node* node = trial_->node; node != nullptr; node = node->parent) {
    if (snapshots_ && snapshots_->has(*node)) {
      snapshots_->restore(*node);
      run_->judge.forget_cases();
      return true;
    }
    if (node->parent != nullptr) to_replay_.push_back(node);
  }
  return false;
}

bool Walker::rewind(const sim::WorldState& world) {
  const Outside lasting;
  run_->judge.add_coverage_to(coverage_);
  count_parts(coverage_, run_->simulator.chosen_parts(), world.take_parts_used());
  if (!to_replay_.empty() || replayed_ != nullptr)
    frontier_.stop(SearchResult::End::not_deterministic);
  if (run_->reached_the_end) frontier_.note_outcome(run_->outcome.hash());
  if (!run_->judge.failures().empty())
    frontier_.note_failures(run_->judge.failures(), run_->choices);
  if (moving_) end_trial(nullptr);
  return take_trial();
}

bool Walker::before_step(const sim::WorldState& world) {
  const Outside lasting;
  event_option_ = 0;
  bool goes_on = true;
  if (steps_to_replay_ > 0) {
    --steps_to_replay_;
  } else if (!to_replay_.empty()) {
    goes_on = replay_next(world);
  } else if (moving_ && move_goes_on(world.event_queue())) {
    ++move_.steps;
  } else {
    if (moving_) end_trial(&world);
    goes_on = trial_ && begin_trial(world);
  }
  if (snapshots_) snapshots_->count_step();
  return goes_on;
}

bool Walker::replay_next(const sim::WorldState& world) {
  const Node& next = *to_replay_.back();
  to_replay_.pop_back();
  if (snapshots_) snapshots_->leave(*next.parent, false);
  replayed_ = next.arrival;
  steps_to_replay_ = replayed_->steps - 1;
  questions_ = 0;
  return aim(world, replayed_->event);
}

bool Walker::begin_trial(const sim::WorldState& world) {
  const Node& node = *trial_->node;
  if (replayed_ != nullptr) {
    // After a snapshot the hash costs more than the replay, so a large search compares a sample.
    if (!snapshots_ || replays_ < 1000 || node.state % 16 == 0) {
      if (state_hash(world, node.spent) != node.state) return false;
      ++replays_;
    }
    replayed_ = nullptr;
    run_->judge.forget_cases();
  }
  if (!aim(world, trial_->plan.event))
    throw std::logic_error("two states with one hash have different events enabled");
  // A step that can meet a fault has several forms of it to try.
  if (snapshots_)
    snapshots_->leave(
        node, node.spent.faults < frontier_.options.bounds.faults && !trial_->plan.values.empty());
  moving_ = true;
  move_.event = trial_->plan.event;
  move_.steps = 1;
  move_.answers.clear();
  move_.footprint.clear();
  questions_ = 0;
  return true;
}

// With no rival event and no fault left, a state has one successor and is not worth keeping.
bool Walker::move_goes_on(const sim::EventQueue& event_queue) const {
  const Node& from = *trial_->node;
  return from.event_count == 1 && event_queue.enabled_count() == 1 &&
         event_queue.now() == from.now && from.spent.faults == frontier_.options.bounds.faults;
}

void Walker::end_trial(const sim::WorldState* world) {
  moving_ = false;
  const Move& move = keep_move();
  Node& from = *trial_->node;
  trial_ = world == nullptr ? frontier_.arrive(number_, from, move, 0, nullptr)
                            : frontier_.arrive(number_, from, move,
                                               state_hash(*world, move.spent_after(from.spent)),
                                               &world->event_queue());
}

bool Walker::aim(const sim::WorldState& world, std::uint64_t event) {
  if (event == Graph::opening_event) return true;
  const sim::EventQueue& event_queue = world.event_queue();
  for (event_option_ = 0; event_option_ < event_queue.enabled_count(); ++event_option_) {
    if (event_queue.enabled(event_option_).hash == event) return true;
  }
  return false;
}

std::uint64_t Walker::state_hash(const sim::WorldState& world, const Budget& spent) const {
  return traces::hash_of(world.state_hash(), run_->judge.state_hash(), run_->outcome.hash(),
                         spent.faults, spent.detours);
}

const Move& Walker::keep_move() {
  std::uint64_t identity = traces::hash_of(move_.event, move_.steps, move_.footprint.hash());
  for (const Move::Answer& answer : move_.answers) {
    identity = traces::hash_of(identity, answer.value, answer.options, answer.nature);
  }
  const Move*& kept = moves_by_identity_[identity];
  if (kept != nullptr) return *kept;
  move_.footprint.seal();  // Sorting is slow, so only a new move's is sorted.
  return *(kept = &moves_.emplace_back(move_));
}

std::uint32_t Walker::choose(const sim::Question& question) {
  const sim::Topic& topic = question.topic;
  const std::uint32_t value =
      topic.nature == traces::Nature::order ? event_option_ : answer_to(question);
  if (value != 0)
    run_->choices.push_back({question.name.hash, value, topic.nature, std::string(topic.name)});
  return value;
}

std::uint32_t Walker::answer_to(const sim::Question& question) {
  const Outside lasting;
  const std::size_t place = questions_++;
  std::uint32_t value = 0;
  if (moving_) {
    const std::vector<std::uint32_t>& planned = trial_->plan.values;
    if (place < planned.size()) value = planned[place];
    move_.answers.push_back({value, question.options, question.topic.nature});
  } else if (replayed_ != nullptr && place < replayed_->answers.size()) {
    value = replayed_->answers[place].value;
  }
  if (value < question.options) return value;
  frontier_.stop(SearchResult::End::not_deterministic);
  return 0;
}

void Walker::touched(std::uint64_t resource, bool written) {
  const Outside lasting;
  if (moving_) move_.footprint.add(resource, written);
}

bool Walker::observe(const traces::Event& event) {
  Judge& judge = run_->judge;
  if (moving_) {
    for (const model::Use& use : judge.uses_of(event))
      touched(traces::mix(history, use.thing), use.written);
  }
  judge.observe(event);
  run_->outcome.observe(event);
  run_->reached_the_end = event.kind == traces::Kind::drained || event.kind == traces::Kind::stuck;
  return frontier_.options.keep_going || judge.failures().empty();
}

}  // namespace lastseat::properties::exhaustive
