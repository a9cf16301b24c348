#include "traces/render/plot.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace lastseat::traces {
namespace {

// The most important first. A story takes whole ranks while they fit.
enum class Rank { evidence, fault, outcome, cause, context, none };

// The bookings, seats and tasks that the evidence is about.
class Focus {
 public:
  Focus(const Trace& trace, const Subjects& subjects) : subjects_(subjects) {
    if (!trace.failure) return;
    for (const std::size_t index : trace.failure->evidence) {
      const Event& event = trace.events.at(index);
      const Subject subject = subjects.of(event);
      if (subject.booking != 0) bookings_.insert(subject.booking);
      if (event.task != 0) tasks_.insert(event.task);
    }
  }

  bool covers(const Event& event) const {
    if (bookings_.empty() && tasks_.empty()) return true;
    return tasks_.contains(event.task) || bookings_.contains(subjects_.of(event).booking);
  }

 private:
  const Subjects& subjects_;
  std::set<std::int64_t> bookings_;
  std::set<std::uint64_t> tasks_;
};

Rank rank_of(const Event& event, const Subjects& subjects) {
  switch (event.kind) {
    case Kind::answered:
      return event.route == Route::hold && event.status == 201 ? Rank::outcome : Rank::none;
    case Kind::ticket_issued:
    case Kind::ticket_voided: return subjects.repeats(event) ? Rank::none : Rank::outcome;
    case Kind::charged:
    case Kind::refunded:
    case Kind::refund_failed: return Rank::outcome;
    case Kind::statement:
      return event.detail && !event.detail->changes.empty() ? Rank::cause : Rank::none;
    case Kind::webhook_sent: return Rank::context;
    default: return Rank::none;
  }
}

}  // namespace

std::vector<std::size_t> plot_of(const Trace& trace, const Subjects& subjects) {
  const Focus focus(trace, subjects);
  std::vector<Rank> ranks;
  ranks.reserve(trace.events.size());
  for (const Event& event : trace.events) {
    ranks.push_back(event.kind == Kind::fault ? Rank::fault
                    : focus.covers(event)     ? rank_of(event, subjects)
                                              : Rank::none);
  }
  if (trace.failure) {
    for (const std::size_t index : trace.failure->evidence) ranks.at(index) = Rank::evidence;
  }
  std::vector<std::size_t> plot;
  for (std::size_t index = ranks.size(); index-- > 0;) {
    if (ranks[index] != Rank::none) plot.push_back(index);
  }
  std::ranges::sort(plot, {}, [&](std::size_t index) { return std::pair(ranks[index], ~index); });
  plot.resize(std::min(plot.size(), most_story_steps));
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
