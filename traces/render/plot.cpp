#include "traces/render/plot.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "traces/render/clues.hpp"

namespace lastseat::traces {
namespace {

// How long a story may grow by steps of each weight.
std::size_t room_for(Weight weight) {
  return weight == Weight::background ? 7 : weight == Weight::colour ? 12 : most_story_steps;
}

// A request is left out if its answer is shown.
void weigh_evidence(Clues& clues) {
  std::set<std::uint64_t> answered;
  for (const std::size_t index : clues.trace.failure->evidence) {
    if (clues.events[index].kind == Kind::answered) answered.insert(clues.events[index].task);
  }
  for (const std::size_t index : clues.trace.failure->evidence) {
    const Event& event = clues.events[index];
    clues.raise(index, event.kind == Kind::asked && answered.contains(event.task)
                           ? Weight::background
                           : Weight::evidence);
  }
}

// If many buyers do the same thing at the same line of code, only the last two are shown.
void thin_out(Clues& clues, const std::vector<std::size_t>& heaviest_first) {
  std::map<std::tuple<Kind, Route, std::int32_t, Standing, std::string_view, std::uint32_t>, int>
      seen;
  for (const std::size_t index : heaviest_first) {
    const Event& event = clues.events[index];
    const Event* request = clues.subjects.request_of(event);
    const Route route = request == nullptr ? Route::none : request->route;
    const int alike =
        ++seen[{event.kind, route, event.status, event.standing, event.file, event.line}];
    if (event.kind != Kind::fault && alike > 2)
      clues.weights[index] =
          std::min(clues.weights[index], alike == 3 ? Weight::colour : Weight::background);
  }
}

// Among steps of equal weight, a failure shows the latest and a pass the earliest.
std::vector<std::size_t> by_weight(const Clues& clues) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < clues.weights.size(); ++index) {
    if (clues.weights[index] != Weight::none) order.push_back(index);
  }
  std::ranges::sort(order, std::greater(), [&](std::size_t index) {
    return std::pair(clues.weights[index], clues.trace.failure ? index : ~index);
  });
  return order;
}

}  // namespace

std::vector<std::size_t> plot_of(const Trace& trace, const Subjects& subjects) {
  Clues clues(trace, subjects);
  weigh_each_event(clues);
  weigh_faults(clues);
  if (trace.failure) {
    for (const auto rule : {weigh_repeats, weigh_tasks, weigh_rivalry, weigh_evidence}) rule(clues);
    thin_out(clues, by_weight(clues));
  }
  std::vector<std::size_t> plot;
  for (const std::size_t index : by_weight(clues)) {
    if (plot.size() < room_for(clues.weights[index])) plot.push_back(index);
  }
  std::ranges::sort(plot);
  return plot;
}

std::vector<std::size_t> steps_to_show(const Trace& trace, const Subjects& subjects, bool all) {
  if (!all) return plot_of(trace, subjects);
  std::vector<std::size_t> steps(trace.events.size());
  std::iota(steps.begin(), steps.end(), 0);
  return steps;
}

bool is_evidence(const Trace& trace, std::size_t index) {
  return trace.failure && std::ranges::count(trace.failure->evidence, index) > 0;
}

}  // namespace lastseat::traces
