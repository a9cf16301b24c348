#include "properties/check/walker.hpp"

#include "properties/tally.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {
namespace {

constexpr std::uint64_t history = (sim::Name() / "history").hash;

}  // namespace

Walker::Walker(const sim::Scenario& scenario, Frontier& frontier)
    : simulator_(scenario),
      judge_(terms_of(scenario), frontier.options.properties, Judge::Stop::at_the_end),
      frontier_(frontier) {}

void Walker::execute(Trial trial) {
  trial_ = std::move(trial);
  to_replay_.clear();
  for (const Node* node = trial_->node; node->parent != nullptr; node = node->parent) {
    to_replay_.push_back(node->arrival);
  }
  replayed_ = nullptr;
  moving_ = reached_the_end_ = false;
  choices_.clear();
  outcome_ = {};
  judge_.reset();
  const sim::RunSummary summary =
      simulator_.run(*this, *this, {.mode = traces::TimeMode::untimed, .explorer = this});
  judge_.add_coverage_to(coverage_);
  count_parts(coverage_, simulator_.chosen_parts(), summary.parts_used);

  if (replaying()) frontier_.stop(SearchResult::End::not_deterministic);
  if (reached_the_end_) frontier_.note_outcome(outcome_.hash());
  if (!judge_.failures().empty()) frontier_.note_failures(judge_.failures(), choices_);
  if (moving_) end_trial(nullptr);
}

bool Walker::before_step(const sim::WorldState& world) {
  questions_ = 0;
  if (!to_replay_.empty()) {
    replayed_ = to_replay_.back();
    to_replay_.pop_back();
    return aim(world, replayed_->event);
  }
  if (moving_) {
    end_trial(&world);
    if (!trial_) return false;
  } else if (replayed_ != nullptr) {
    if (state_hash(world, trial_->node->spent) != trial_->node->state) return false;
    replayed_ = nullptr;
    judge_.forget_cases();
  }
  if (!aim(world, trial_->plan.event)) {
    throw std::logic_error("two states with one hash have different events enabled");
  }
  moving_ = true;
  move_.event = trial_->plan.event;
  move_.answers.clear();
  move_.footprint.clear();
  return true;
}

bool Walker::aim(const sim::WorldState& world, std::uint64_t event) {
  if (event == Graph::opening_event) return true;
  const sim::EventQueue& event_queue = world.event_queue();
  for (event_option_ = 0; event_option_ < event_queue.enabled_count(); ++event_option_) {
    if (event_queue.enabled(event_option_).hash == event) return true;
  }
  return false;
}

void Walker::end_trial(const sim::WorldState* world) {
  moving_ = false;
  const Move& move = keep_move();
  Node& from = *trial_->node;
  trial_ = world == nullptr
               ? frontier_.arrive(from, move, 0, nullptr)
               : frontier_.arrive(from, move, state_hash(*world, move.spent_after(from.spent)),
                                  &world->event_queue());
}

std::uint64_t Walker::state_hash(const sim::WorldState& world, const Budget& spent) const {
  return traces::hash_of(world.state_hash(), judge_.state_hash(), outcome_.hash(), spent.faults,
                         spent.detours);
}

const Move& Walker::keep_move() {
  move_.key = trial_->plan.key();
  move_.footprint.seal();
  std::uint64_t identity = traces::hash_of(move_.key, move_.footprint.hash());
  for (const Move::Answer& answer : move_.answers) {
    identity = traces::hash_of(identity, answer.options, answer.nature);
  }
  const Move*& kept = moves_by_identity_[identity];
  if (kept == nullptr) kept = &moves_.emplace_back(move_);
  return *kept;
}

std::uint32_t Walker::choose(const sim::Question& question) {
  const sim::Topic& topic = question.topic;
  const std::uint32_t value =
      topic.nature == traces::Nature::order ? event_option_ : answer_to(question);
  if (value != 0)
    choices_.push_back({question.name.hash, value, topic.nature, std::string(topic.name)});
  return value;
}

std::uint32_t Walker::answer_to(const sim::Question& question) {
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
  if (moving_) move_.footprint.add(resource, written);
}

bool Walker::observe(const traces::Event& event) {
  if (moving_) {
    for (const model::Use& use : judge_.uses_of(event))
      touched(traces::mix(history, use.thing), use.written);
  }
  judge_.observe(event);
  outcome_.observe(event);
  reached_the_end_ = event.kind == traces::Kind::drained || event.kind == traces::Kind::stuck;
  return frontier_.options.keep_going || judge_.failures().empty();
}

}  // namespace lastseat::properties::exhaustive
