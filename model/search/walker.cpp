#include "model/search/walker.hpp"

#include <algorithm>

#include "traces/hash.hpp"

namespace lastseat::model::exhaustive {
namespace {

// The first step starts the actors, and is no event of the agenda's.
constexpr std::uint64_t opening_event = 0;
constexpr std::uint64_t history = (sim::Name() / "history").hash;

}  // namespace

Walker::Walker(const sim::Scenario& scenario, Referee& referee, Frontier& frontier)
    : simulator_(scenario), referee_(referee), ordered_(referee.ordered()), frontier_(frontier) {}

std::unique_ptr<Branch> Walker::root(const Budget& bounds) {
  return std::make_unique<Branch>(Branch::Place(), bounds, std::vector{opening_event}, SleepSet(),
                                  std::nullopt);
}

void Walker::execute(std::unique_ptr<Branch> branch) {
  branch_ = std::move(branch);
  to_replay_.clear();
  for (const Path* path = branch_->place().path.get(); path != nullptr; path = path->before.get()) {
    to_replay_.push_back(path->move);
  }
  replayed_ = nullptr;
  moving_ = reached_the_end_ = false;
  answered_.clear();
  outcome_.reset();
  referee_.start_run();
  simulator_.run(*this, *this, {.mode = traces::TimeMode::untimed, .explorer = this});
  referee_.end_run();

  if (replaying()) frontier_.stop(SearchResult::End::not_deterministic);
  if (moving_) end_move();
  if (reached_the_end_) frontier_.note_outcome(outcome_.hash());
  if (!referee_.failures().empty())
    frontier_.note_failures(referee_.failures(), [this] { return choices(); });
}

bool Walker::before_step(const sim::Vantage& world) {
  questions_ = 0;
  if (!to_replay_.empty()) {
    replayed_ = to_replay_.back();
    to_replay_.pop_back();
    return aim(world, replayed_->event);
  }
  if (moving_) {
    auto [place, asleep] = end_move();
    if (!enter(world, std::move(place), std::move(asleep))) return false;
  } else if (replayed_ != nullptr) {
    if (state_hash(world, branch_->place().spent) != branch_->place().state) return false;
    replayed_ = nullptr;
  }
  if (!aim(world, branch_->plan()->event)) {
    throw std::logic_error("two states with one hash have different events enabled");
  }
  moving_ = true;
  move_.event = branch_->plan()->event;
  move_.answers.clear();
  move_.footprint.clear();
  move_.keeps_to_itself = true;
  return true;
}

bool Walker::aim(const sim::Vantage& world, std::uint64_t event) {
  if (event == opening_event) return true;
  const sim::Agenda& agenda = world.agenda();
  for (event_option_ = 0; event_option_ < agenda.enabled_count(); ++event_option_) {
    if (agenda.enabled(event_option_).hash == event) return true;
  }
  return false;
}

std::pair<Branch::Place, SleepSet> Walker::end_move() {
  moving_ = false;
  const Move& move = keep_move();
  const Branch::Place& from = branch_->place();
  Branch::Place to{.path = std::make_shared<Path>(Path{from.path, &move}),
                   .spent = move.spent_after(from.spent)};
  SleepSet asleep = branch_->tried(move, frontier_.options.reduction != Reduction::none);
  if (branch_->plan()) frontier_.add(std::move(branch_));
  return {std::move(to), std::move(asleep)};
}

bool Walker::enter(const sim::Vantage& world, Branch::Place place, SleepSet asleep) {
  place.state = state_hash(world, place.spent);
  std::optional<SleepSet> only;
  if (frontier_.options.merge) only = frontier_.visited.visit(place.state, asleep);
  if (only && only->empty()) return false;
  std::vector<std::uint64_t> enabled(world.agenda().enabled_count());
  for (std::size_t option = 0; option < enabled.size(); ++option) {
    enabled[option] = world.agenda().enabled(option).hash;
  }
  const SearchOptions& options = frontier_.options;
  place.undisturbed = options.reduction == Reduction::full && enabled.size() > 1 &&
                      place.spent.faults == options.bounds.faults &&
                      !world.agenda().timer_is_ringing();
  if (place.undisturbed) {
    const auto likely = std::ranges::find_if(
        enabled, [&](std::uint64_t event) { return private_events_.contains(event); });
    if (likely != enabled.end()) std::iter_swap(enabled.begin(), likely);
  }
  branch_ = std::make_unique<Branch>(std::move(place), frontier_.options.bounds, std::move(enabled),
                                     std::move(asleep), std::move(only));
  return branch_->plan().has_value();
}

std::uint64_t Walker::state_hash(const sim::Vantage& world, const Budget& spent) const {
  return traces::hash_of(world.state_hash(), referee_.state_hash(), outcome_.hash(), spent.faults,
                         spent.detours);
}

const Move& Walker::keep_move() {
  move_.key = branch_->plan()->key();
  move_.footprint.seal();
  move_.identity = traces::hash_of(move_.key, move_.footprint.hash(), move_.keeps_to_itself);
  for (const Move::Answer& answer : move_.answers) {
    move_.identity = traces::hash_of(move_.identity, answer.options, answer.nature);
  }
  const Move*& kept = moves_by_identity_[move_.identity];
  if (kept == nullptr) {
    kept = &moves_.emplace_back(move_);
    if (move_.keeps_to_itself) private_events_.insert(move_.event);
  }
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
    const std::vector<std::uint32_t>& planned = branch_->plan()->values;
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
  touched_own(resource, written);
  move_.keeps_to_itself = false;
}

void Walker::touched_own(std::uint64_t resource, bool written) {
  if (moving_) move_.footprint.add(resource, written);
}

void Walker::pool_ran_short() {
  if (frontier_.options.reduction == Reduction::full)
    frontier_.stop(SearchResult::End::pool_ran_short);
}

bool Walker::observe(const traces::Event& event) {
  if (ordered_.contains(event.kind)) touched(history, true);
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
