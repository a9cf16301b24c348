#include "traces/render/plot.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "traces/render/causes.hpp"
#include "traces/support/sql_text.hpp"

namespace lastseat::traces {
namespace {

// A step further than this from the violation explains too little.
constexpr int furthest = 34;
constexpr int furthest_in_long_task = 20;
constexpr int aside = 14;
constexpr std::ptrdiff_t few_faults = 4;

// A liveness failure, whose cause is something that was left undone.
bool fails_at_the_end(const Trace& trace) {
  return std::ranges::any_of(trace.failure->evidence, [&](std::size_t step) {
    return trace.events.at(step).kind == Kind::drained || trace.events[step].kind == Kind::stuck;
  });
}

// Dijkstra's search back from the violation, which takes the nearest causes first.
class CauseSearch {
 public:
  CauseSearch(const Trace& trace, const Subjects& subjects, const Causes& causes)
      : events_(trace.events),
        subjects_(subjects),
        causes_(causes),
        checks_(causes.stale_checks(trace.failure->evidence)) {
    for (const std::size_t step : checks_) queue_.emplace(0, step, 0);
    const std::vector<std::size_t>& evidence = trace.failure->evidence;
    for (const std::size_t step : evidence) {
      const auto answers_it = [&](std::size_t other) {
        return events_[other].kind == Kind::answered && events_[other].task == events_[step].task;
      };
      if (events_.at(step).kind == Kind::asked && std::ranges::any_of(evidence, answers_it))
        continue;
      queue_.emplace(0, step, 0);
      // Others' holds show that a refusal was wrong, and not why it was made.
      if (is_grant(events_[step]) && events_[evidence.back()].status == 409) asides_.insert(step);
      reach(causes.of_booking(step, fails_at_the_end(trace) ? events_.size() : evidence.back()),
            asides_.contains(step) ? aside : 0);
    }
    // A shrunk run needs every fault that it has. An unshrunk one has many that do not matter.
    const bool few = std::ranges::count(events_, Kind::fault, &Event::kind) <= few_faults;
    for (std::size_t step = 0; step < events_.size(); ++step) {
      const auto shares_booking = [&](std::size_t other) {
        return subjects.of(events_[other]).booking == subjects.of(events_[step]).booking;
      };
      if (events_[step].kind == Kind::fault &&
          (few || std::ranges::any_of(evidence, shares_booking)))
        queue_.emplace(few ? 0 : -furthest / 2, step, 0);
    }
  }

  // The nearest first.
  std::vector<std::size_t> run() {
    std::vector<std::size_t> taken;
    while (!queue_.empty() && taken.size() < most_story_steps) {
      const auto [nearness, step, put_off] = queue_.top();
      queue_.pop();
      if (-nearness > furthest) break;
      if (std::ranges::count(taken, step) > 0) continue;
      if (causes_.is_in_long_task(step) && !checks_.contains(step) &&
          (!checks_.empty() || -nearness > furthest_in_long_task))
        continue;
      if (const int boredom = repetition(step, taken); boredom > put_off) {
        queue_.emplace(nearness - boredom + put_off, step, boredom);
        continue;
      }
      taken.push_back(step);
      reach(causes_.of(step), asides_.contains(step) ? aside : -nearness);
    }
    return taken;
  }

 private:
  void reach(const std::vector<Causes::Cause>& causes, int distance) {
    for (const auto& [step, cost] : causes) queue_.emplace(-distance - cost, step, 0);
  }

  // Twice is a race or a repeat. More of the same shows nothing new.
  int repetition(std::size_t step, const std::vector<std::size_t>& taken) const {
    const auto looks = [&](std::size_t index) {
      const Event& event = events_[index];
      return std::tuple(event.kind, event.route, event.status, event.standing, event.text,
                        event.line, event.quantity > 0, event.outcome, came_too_late(event));
    };
    const auto alike = std::ranges::count_if(
        taken, [&](std::size_t other) { return looks(other) == looks(step); });
    const bool retold =
        subjects_.repeats(events_[step]) && events_[step].kind != Kind::webhook_sent;
    return (alike > 1 ? 12 * static_cast<int>(alike - 1) : 0) + (retold ? 10 : 0);
  }

  const std::vector<Event>& events_;
  const Subjects& subjects_;
  const Causes& causes_;
  std::set<std::size_t> checks_;
  std::set<std::size_t> asides_;
  // Minus the distance, the step, and how far it has been put off for repeating others.
  std::priority_queue<std::tuple<int, std::size_t, int>> queue_;
};

std::vector<Beat> outcomes_of(const Trace& trace, const Subjects& subjects) {
  std::vector<Beat> plot;
  for (std::size_t step = 0; step < trace.events.size() && plot.size() < most_story_steps; ++step) {
    const Event& event = trace.events[step];
    const bool tells = is_grant(event) || event.kind == Kind::fault ||
                       (event.kind >= Kind::ticket_issued && event.kind <= Kind::refund_failed &&
                        event.kind != Kind::payment_created);
    if (tells && !subjects.repeats(event)) plot.push_back({step});
  }
  return plot;
}

// The hold's time ran out before it was paid for or given up.
bool lapses(const Trace& trace, const Event& grant) {
  return !trace.terms.no_deadlines && std::ranges::none_of(trace.events, [&](const Event& event) {
    return event.booking == grant.booking && event.time < grant.deadline &&
           (event.kind == Kind::ticket_issued || event.standing > Standing::held);
  });
}

// Gives how many holds ran out. Each takes a line of the story.
std::size_t add_expiries(const Trace& trace, const Subjects& subjects, std::vector<Beat>& plot) {
  std::size_t count = 0;
  for (const Beat& beat : plot) {
    const Event& grant = trace.events[beat.index];
    if (!is_grant(grant) || subjects.repeats(grant) || !lapses(trace, grant)) continue;
    const auto next = std::ranges::find_if(plot, [&](const Beat& other) {
      return other.index > beat.index && trace.events[other.index].time >= grant.deadline;
    });
    if (next == plot.end()) continue;
    next->lapsed.push_back(beat.index);
    ++count;
  }
  return count;
}

void add_remarks(const Trace& trace, const Causes& causes, std::vector<Beat>& plot) {
  const Conflicts& conflicts = causes.conflicts;
  const auto share = [&](Beat& beat, const Conflicts::Overlap& overlap) {
    const auto other = std::ranges::find(plot, overlap.write, &Beat::index);
    if (other == plot.end()) return false;
    if (overlap.change != nullptr && overlap.change->write == RowChange::Write::updated) {
      for (Beat* each : {&beat, &*other})
        each->columns.insert(overlap.columns.begin(), overlap.columns.end());
    }
    return true;
  };
  for (Beat& beat : plot) {
    for (const Conflicts::Overlap& overlap : conflicts.read_by(beat.index)) {
      const RowChange* const row = overlap.change;
      share(beat, overlap);
      if (row != nullptr && overlap.named &&
          row->table == gist_of(trace.events[beat.index].text).table &&
          (row->write != RowChange::Write::inserted || overlap.write < beat.index))
        beat.row = row->row;
    }
    for (const Conflicts::Overlap& overlap : conflicts.overwritten_by(beat.index))
      share(beat, overlap);
    for (const Conflicts::Overlap* missed : std::views::reverse(causes.missed_by(beat.index))) {
      if (!share(beat, *missed) || !trace.events[beat.index].outcome.empty()) continue;
      beat.remark = fmt::format("misses step {}", missed->write + 1);
      beat.too_early_for =
          missed->write > beat.index ? missed->write : conflicts.commit_of(missed->write);
    }
  }
  for (auto beat = plot.begin(); beat != plot.end(); ++beat) {
    const std::size_t commit = conflicts.commit_of(beat->index);
    if (!conflicts.writes(beat->index)) continue;
    const auto overtakes = [&](const Beat& other) {
      return std::ranges::count(causes.missed_by(other.index), beat->index,
                                &Conflicts::Overlap::write) > 0;
    };
    if (conflicts.rolled_back(beat->index)) {
      beat->remark = "rolled back";
    } else if (commit == Conflicts::never) {
      beat->remark = "uncommitted";
    } else if (std::any_of(beat + 1, plot.end(), overtakes)) {
      beat->remark = fmt::format("uncommitted until step {}", commit + 1);
    }
  }
}

// A write that displaces a rival or rests on a stale read, and best one that does both; or else
// the last of the task that shows the violation.
void mark_harm(const Trace& trace, const Causes& causes, std::vector<Beat>& plot) {
  const auto same_kind = [&](const Beat& one, const Beat& other) {
    return trace.events[one.index].text == trace.events[other.index].text;
  };
  Beat* both = nullptr;
  Beat* stale = nullptr;
  Beat* displacing = nullptr;
  Beat* last = nullptr;
  const auto& evidence = trace.failure->evidence;
  const Event first = evidence.empty() ? Event() : trace.events[evidence.front()];
  const Event shown = evidence.empty() ? Event() : trace.events[evidence.back()];
  for (Beat& beat : plot) {
    const Event& event = trace.events[beat.index];
    if (changes_of(event).empty() || causes.conflicts.rolled_back(beat.index)) continue;
    const bool is_stale = causes.rests_on_a_stale_read(beat.index);
    const bool displaces = causes.displaces_a_rival(beat.index);
    const bool unsells = first.kind == Kind::ticket_issued && beat.index > evidence.front() &&
                         std::cmp_equal(causes.owner_removed_by(beat.index), first.booking);
    if (both == nullptr && (unsells || (is_stale && displaces))) both = &beat;
    if (is_stale && (stale == nullptr || same_kind(*stale, beat))) stale = &beat;
    if (displaces) displacing = &beat;
    if (event.task == shown.task) last = &beat;
  }
  // A refusal or an error is the harm itself.
  if (shown.status >= 400 || shown.route == Route::queue || is_redis(shown)) return;
  for (Beat* beat : {both, displacing, stale, last}) {
    if (beat != nullptr) return void(beat->harmful = true);
  }
}

}  // namespace

std::vector<Beat> plot_of(const Trace& trace, const Subjects& subjects) {
  if (!trace.failure) return outcomes_of(trace, subjects);
  const Causes causes(trace.events, subjects);
  std::vector<std::size_t> steps = CauseSearch(trace, subjects, causes).run();
  std::vector<Beat> plot;
  for (;; steps.pop_back()) {
    plot.clear();
    for (const std::size_t step : steps) plot.push_back({step});
    std::ranges::sort(plot, {}, &Beat::index);
    if (plot.size() + add_expiries(trace, subjects, plot) <= most_story_steps) break;
  }
  add_remarks(trace, causes, plot);
  if (!fails_at_the_end(trace)) mark_harm(trace, causes, plot);
  return plot;
}

std::vector<Beat> steps_to_show(const Trace& trace, const Subjects& subjects, bool all) {
  std::vector<Beat> plot = plot_of(trace, subjects);
  if (!all) return plot;
  std::vector<Beat> steps(trace.events.size());
  for (std::size_t index = 0; index < steps.size(); ++index) steps[index].index = index;
  for (Beat& beat : plot) steps[beat.index] = std::move(beat);
  return steps;
}

bool is_evidence(const Trace& trace, std::size_t index) {
  return trace.failure && std::ranges::count(trace.failure->evidence, index) > 0;
}

}  // namespace lastseat::traces
