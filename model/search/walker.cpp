#include "model/search/walker.hpp"

#include <algorithm>

#include "traces/hash.hpp"

namespace lastseat::model::exhaustive {
namespace {

constexpr std::uint64_t history = (sim::Name() / "history").hash;

}  // namespace

Walker::Walker(const sim::Scenario& scenario, Referee& referee, Frontier& frontier)
    : simulator_(scenario), referee_(referee), frontier_(frontier) {}

void Walker::execute(Trial trial) {
  trial_ = std::move(trial);
  to_replay_.clear();
  for (const Node* node = trial_->node; node->parent != nullptr; node = node->parent) {
    to_replay_.push_back(node->arrival);
  }
  replayed_ = nullptr;
  moving_ = reached_the_end_ = false;
  answered_.clear();
  outcome_.reset();
  referee_.start_run();
  const sim::RunSummary summary =
      simulator_.run(*this, *this, {.mode = traces::TimeMode::untimed, .explorer = this});
  referee_.end_run(simulator_.chosen_parts(), summary.parts_used);

  if (replaying()) frontier_.stop(SearchResult::End::not_deterministic);
  if (reached_the_end_) frontier_.note_outcome(outcome_.hash());
  if (!referee_.failures().empty())
    frontier_.note_failures(referee_.failures(), [this] { return choices(); });
  if (moving_) end_trial(nullptr);
}

bool Walker::before_step(const sim::Vantage& world) {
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
    referee_.end_replay();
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

bool Walker::aim(const sim::Vantage& world, std::uint64_t event) {
  if (event == Graph::opening_event) return true;
  const sim::Agenda& agenda = world.agenda();
  for (event_option_ = 0; event_option_ < agenda.enabled_count(); ++event_option_) {
    if (agenda.enabled(event_option_).hash == event) return true;
  }
  return false;
}

void Walker::end_trial(const sim::Vantage* world) {
  moving_ = false;
  const Move& move = keep_move();
  Node& from = *trial_->node;
  trial_ = world == nullptr
               ? frontier_.arrive(from, move, 0, nullptr)
               : frontier_.arrive(from, move, state_hash(*world, move.spent_after(from.spent)),
                                  &world->agenda());
}

std::uint64_t Walker::state_hash(const sim::Vantage& world, const Budget& spent) const {
  return traces::hash_of(world.state_hash(), referee_.state_hash(), outcome_.hash(), spent.faults,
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
  const std::uint32_t value =
      question.topic.nature == traces::Nature::order ? event_option_ : answer_to(question);
  if (value != 0) answered_.push_back({question.name.hash, value, &question.topic});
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
    for (const Use& use : referee_.uses_of(event))
      touched(traces::mix(history, use.thing), use.written);
  }
  referee_.observe(event);
  outcome_.observe(event);
  reached_the_end_ = event.kind == traces::Kind::drained || event.kind == traces::Kind::stuck;
  return frontier_.options.keep_going || referee_.failures().empty();
}

std::vector<traces::Choice> Walker::choices() const {
  std::vector<traces::Choice> all;
  all.reserve(answered_.size());
  for (const auto& [name, value, topic] : answered_) {
    all.push_back({name, value, topic->nature, std::string(topic->name)});
  }
  return all;
}

}  // namespace lastseat::model::exhaustive
