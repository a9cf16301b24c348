#include "properties/sweep/near_miss.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "sim/choosers/replay_chooser.hpp"
#include "traces/story.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using traces::Event;
using traces::Kind;

constexpr std::size_t most_near_runs = 120;
constexpr std::uint64_t most_near_events = 200'000;
constexpr std::chrono::seconds longest_costly_search(4);

// Replays, and notes the other answers that are worth a try.
class AlternativeFinder final : public sim::Chooser {
 public:
  AlternativeFinder(const traces::Trace& trace, std::set<std::uint64_t> tasks)
      : replay_(trace.choices), tasks_(std::move(tasks)) {}

  std::uint32_t choose(const sim::Question& question) override {
    const std::uint32_t answer = replay_.choose(question);
    const traces::Nature nature = question.topic.nature;
    const auto offer = [&](int rank, std::uint32_t value) {
      if (value != answer) found.emplace(rank, traces::Choice{question.name.hash, value, nature});
    };
    if (nature != traces::Nature::sale) offer(0, 0);
    // A task's first message delays all of it, so each task's comes before any second one.
    if (tasks_.contains(question.task)) offer(2 + messages_[question.task]++, question.options - 1);
    const bool is_wait = question.topic.name == "delay" || nature == traces::Nature::plan;
    for (std::uint32_t value = 1; is_wait && value < std::min(question.options, 6U); ++value)
      offer(nature == traces::Nature::plan ? 3 : 1, value);
    if (nature == traces::Nature::order) offer(2, 1);
    return answer;
  }

  std::multimap<int, traces::Choice> found;  // The likeliest first.

 private:
  sim::ReplayChooser replay_;
  std::set<std::uint64_t> tasks_;
  std::map<std::uint64_t, int> messages_;
};

// Names are causal, so a step has the same ones in both runs.
std::optional<std::size_t> counterpart(const Event& event, const std::vector<Event>& others) {
  const auto identity = [](const Event& each) {
    return std::tuple(each.kind == Kind::key_claimed ? Kind::redis_command : each.kind, each.task,
                      each.call, each.task == 0 ? each.payment : 0, each.fault,
                      each.kind == Kind::answered ? "" : each.text);
  };
  const auto found = std::ranges::find(others, identity(event), identity);
  return found == others.end() ? std::nullopt : std::optional<std::size_t>(found - others.begin());
}

// The most telling first.
enum Difference : std::uint8_t { deadline, race, no_fault, order, no_request };

using Story = std::map<std::size_t, std::size_t>;
using Differences = std::map<Difference, std::string>;

// Whether the step, or the task that it is part of, is for the booking.
bool serves(const Event& step, std::int64_t booking, const std::vector<Event>& events) {
  return step.booking == booking ||
         (step.task != 0 && std::ranges::any_of(events, [&](const Event& other) {
            return other.task == step.task && other.booking == booking;
          }));
}

Differences differences(const traces::Trace& failing, const Story& story,
                        const std::vector<Event>& passing) {
  const std::vector<Event>& events = failing.events;
  Differences found;
  const auto reordered = [&](Difference kind, std::size_t first, std::size_t second) {
    const auto one = counterpart(events[first], passing);
    const auto other = counterpart(events[second], passing);
    if (!one || !other || *one < *other) return false;
    found[kind] = fmt::format("It holds if step {} comes after step {}.", first + 1, second + 1);
    return true;
  };
  for (const auto& [step, too_early_for] : story) {
    const Event& event = events[step];
    const std::optional<std::size_t> now = counterpart(event, passing);
    if (!now && event.kind == Kind::fault)
      found.emplace(no_fault, fmt::format("It holds without the fault at step {}.", step + 1));
    if (!now && event.kind == Kind::asked)
      found.emplace(no_request, fmt::format("It holds without the request at step {}.", step + 1));
    if (too_early_for != 0 && too_early_for < events.size()) reordered(race, step, too_early_for);
    for (const auto& [later, unused] : std::views::reverse(story)) {
      if (later <= step || event.call == 0 || found.contains(order)) break;
      if (events[later].call != 0 && events[later].task != event.task)
        reordered(order, step, later);
    }
    for (const auto& [earlier, unused] : story) {
      const Event& grant = events[earlier];
      if (!now || event.kind == Kind::ticket_voided || grant.status != 201 ||
          failing.terms.no_deadlines || event.time < grant.deadline ||
          passing[*now].time >= grant.deadline || !serves(event, grant.booking, events))
        continue;
      const std::string what = event.kind == Kind::charged
                                   ? fmt::format("buyer {}'s payment arrives", grant.buyer)
                                   : fmt::format("step {} comes", step + 1);
      found.emplace(deadline, fmt::format("It holds if {} before {}.", what,
                                          traces::clock_time(grant.deadline)));
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> near_misses(Runner& runner, const traces::Trace& failing,
                                     const std::function<bool()>& may_go_on) {
  const auto start = std::chrono::steady_clock::now();
  const Story story = traces::story_steps(failing);
  std::set<std::uint64_t> tasks;
  for (const auto& [step, unused] : story) tasks.insert(failing.events[step].task);
  tasks.erase(0);
  const sim::RunOptions options{.mode = failing.mode, .cast = failing.cast};
  AlternativeFinder finder(failing, std::move(tasks));
  runner.run(finder, options);

  Differences found;
  std::uint64_t work = 0;
  std::size_t runs = 0;
  for (const auto& [rank, change] : finder.found) {
    const bool has_timing = found.contains(deadline) || found.contains(race);
    if ((rank > 0 && has_timing) || ++runs > most_near_runs || work > most_near_events ||
        !may_go_on() ||
        (!runner.target().replays_exactly() &&
         std::chrono::steady_clock::now() - start > longest_costly_search))
      break;
    std::vector<traces::Choice> choices = failing.choices;
    std::erase_if(choices, [name = change.name](const auto& each) { return each.name == name; });
    choices.push_back(change);
    sim::ReplayChooser chooser(choices);
    std::vector<Event> events;
    work += runner
                .run(chooser, options,
                     [&](const Event& event) {
                       events.push_back(event);
                       return true;
                     })
                .events;
    if (runner.judge().failures().empty() && events.back().kind == Kind::drained)
      found.merge(differences(failing, story, events));
  }
  std::vector<std::string> sentences;
  if (!found.empty()) sentences.push_back(found.begin()->second);
  if (found.contains(no_fault) && found.begin()->first == race)
    sentences.push_back(found.at(no_fault));
  return sentences;
}

}  // namespace lastseat::properties
