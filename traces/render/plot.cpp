#include "traces/render/plot.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "traces/render/focus.hpp"
#include "traces/sql_text.hpp"

// A story is chosen by what events did to each other, never by which design or file made them.
namespace lastseat::traces {
namespace {

// How much a step explains. Steps below `telling` only fill out a story that would be bare.
enum class Weight : std::uint8_t { none, background, telling, cause, crux, fault, evidence };

constexpr std::size_t few_faults = 4;
constexpr std::size_t few_witnesses = 6;
constexpr std::size_t fewest_story_steps = 9;

bool is_grant(const Event& event) {
  return event.kind == Kind::answered && event.route == Route::hold && event.status == 201;
}

bool is_write(const Event& event) {
  if (event.kind != Kind::statement) return false;
  const std::string verb = gist_of(event.text).verb;
  return verb == "UPDATE" || verb == "INSERT" || verb == "DELETE" || !changes_of(event).empty();
}

bool is_commit(const Event& event) {
  return event.kind == Kind::statement && gist_of(event.text).verb == "COMMIT";
}

// Moving a timer or noting an id tells a reader nothing.
bool changes_a_status(const Event& event) {
  return std::ranges::any_of(changes_of(event), [](const RowChange& change) {
    return std::ranges::any_of(change.cells, [](const RowChange::Cell& cell) {
      return salience_of(cell.after) == Salience::status;
    });
  });
}

class Plotter {
 public:
  Plotter(const Trace& trace, const Subjects& subjects)
      : trace_(trace),
        events_(trace.events),
        subjects_(subjects),
        focus_(trace, subjects),
        weights_(events_.size()) {}

  std::vector<std::size_t> plot() {
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (!focus_.covers(event)) continue;
      raise(index, weight_alone(event));
      if (!focus_.is_narrow()) continue;
      if (event.task != 0 && event.call != 0) calls_[event.task].push_back(index);
      weigh_clicks(index);
      weigh_rivalry(index);
    }
    for (const auto& [task, calls] : calls_) weigh_task(calls);
    weigh_faults();
    weigh_evidence();
    return heaviest();
  }

 private:
  void raise(std::size_t index, Weight weight) {
    weights_[index] = std::max(weights_[index], weight);
  }

  Weight weight_alone(const Event& event) const {
    if (is_grant(event)) return subjects_.repeats(event) ? Weight::none : Weight::telling;
    switch (event.kind) {
      case Kind::ticket_issued:
      case Kind::ticket_voided: return subjects_.repeats(event) ? Weight::none : Weight::telling;
      case Kind::charged:
      case Kind::refunded:
      case Kind::refund_failed:
      case Kind::alerted: return Weight::telling;
      default: return focus_.is_narrow() ? weight_near_failure(event) : Weight::none;
    }
  }

  Weight weight_near_failure(const Event& event) const {
    const bool accused = focus_.accuses(event);
    switch (event.kind) {
      case Kind::asked: {
        const bool routine = event.route == Route::hold || event.route == Route::pay ||
                             event.route == Route::booking;
        return routine ? Weight::none : Weight::cause;
      }
      case Kind::answered:
        return event.status == 0 || event.status >= 500 ? Weight::background : Weight::none;
      case Kind::statement:
        if (!event.outcome.empty()) return accused ? Weight::crux : Weight::telling;
        if (is_poll(event)) return weight_in_poll(event, accused);
        if (is_write(event) && event.quantity == 0)
          return accused ? Weight::crux : Weight::background;
        return changes_a_status(event) ? Weight::background : Weight::none;
      case Kind::declined:
      case Kind::key_claimed:
      case Kind::published:
      case Kind::delivered:
      case Kind::service_error: return Weight::cause;
      case Kind::redis_command:
      case Kind::key_written:
      case Kind::key_deleted: return accused ? Weight::telling : Weight::background;
      case Kind::webhook_sent: return subjects_.repeats(event) ? Weight::cause : Weight::background;
      case Kind::lock_wait: return Weight::background;
      default: return Weight::none;
    }
  }

  bool is_poll(const Event& event) const {
    const Event* request = subjects_.request_of(event);
    return request != nullptr && request->route == Route::queue;
  }

  // A poll of the waiting room does much housekeeping. What matters is a row that comes or goes.
  static Weight weight_in_poll(const Event& statement, bool accused) {
    const bool comes_or_goes = std::ranges::any_of(
        changes_of(statement),
        [](const RowChange& change) { return change.write != RowChange::Write::updated; });
    return comes_or_goes && accused ? Weight::crux : Weight::none;
  }

  // One click on Pay is routine, but two are not.
  void weigh_clicks(std::size_t index) {
    const Event& event = events_[index];
    if (event.kind != Kind::asked || event.route != Route::pay) return;
    const std::size_t first = first_clicks_.try_emplace(event.booking, index).first->second;
    for (const std::size_t click : {first, index})
      raise(click, first == index ? Weight::none : Weight::telling);
  }

  // A write over another party's, and a decision made on a reading that a rival had overtaken.
  void weigh_rivalry(std::size_t index) {
    const Event& event = events_[index];
    for (const RowChange& change : changes_of(event)) {
      const auto [last, fresh] = last_writes_.try_emplace({change.table, change.row}, index);
      const std::size_t earlier = std::exchange(last->second, index);
      const std::int64_t booking = subjects_.of(event).booking;
      if (!fresh && subjects_.of(events_[earlier]).booking != booking &&
          (booking != 0 || changes_a_status(event))) {
        raise(index, Weight::crux);
        raise(earlier, Weight::telling);
      }
      weigh_stale_read(index, change.table);
    }
    for (const RowChange& change : changes_of(event)) last_table_writes_[change.table] = index;
  }

  void weigh_stale_read(std::size_t write, const std::string& table) {
    const auto rival = last_table_writes_.find(table);
    if (rival == last_table_writes_.end() || events_[rival->second].task == events_[write].task)
      return;
    const std::vector<std::size_t>& own = calls_[events_[write].task];
    const auto read = std::find_if(own.rbegin(), own.rend(), [&](std::size_t index) {
      return events_[index].kind == Kind::statement && !is_write(events_[index]) &&
             gist_of(events_[index].text).table == table;
    });
    if (read == own.rend()) return;
    const std::vector<std::size_t>& theirs = calls_[events_[rival->second].task];
    const auto commit = std::ranges::find_if(theirs, [&](std::size_t index) {
      return index > rival->second && is_commit(events_[index]);
    });
    const bool unseen =
        events_[rival->second].locking && (commit == theirs.end() || *commit > *read);
    if (*read > rival->second && !unseen) return;
    // Tasks that touch different rows of a table are rivals only if both add to it.
    const RowChange& mine = changes_of(events_[write]).front();
    const RowChange& other = changes_of(events_[rival->second]).front();
    if (mine.row != other.row &&
        (mine.write != RowChange::Write::inserted || other.write != mine.write))
      return;
    raise(*read, Weight::crux);
    raise(write, Weight::crux);
    raise(rival->second, Weight::cause);
    if (*read > rival->second && commit != theirs.end()) raise(*commit, Weight::cause);
  }

  void weigh_task(const std::vector<std::size_t>& calls) {
    const auto writes = [&](std::size_t index) { return !changes_of(events_[index]).empty(); };
    const Event* request = calls.empty() ? nullptr : subjects_.request_of(events_[calls.front()]);
    const bool accused = !calls.empty() && focus_.accuses(events_[calls.front()]);
    bool published = false;
    for (const std::size_t index : calls) {
      if (std::exchange(published, events_[index].kind == Kind::published) &&
          is_commit(events_[index]))
        raise(index, Weight::cause);
    }
    if (request == nullptr) return;
    const auto request_index = static_cast<std::size_t>(request - events_.data());
    const bool is_news = request->kind != Kind::asked;
    if (accused && is_news) raise(request_index, Weight::telling);
    // Where news was dropped or a request turned away, the last thing read is the reason.
    if ((accused || is_news) && std::ranges::none_of(calls, writes)) {
      const auto read = std::find_if(calls.rbegin(), calls.rend(), [&](std::size_t index) {
        return !gist_of(events_[index].text).table.empty();
      });
      const bool granted = subjects_.of(*request).booking != 0 && request->route == Route::hold;
      if (read != calls.rend() && !granted) raise(*read, Weight::cause);
      if (is_news) raise(request_index, Weight::telling);
    }
  }

  // A shrunk run needs every fault that it has. An unshrunk one has many that do not matter.
  void weigh_faults() {
    const bool few = std::ranges::count(events_, Kind::fault, &Event::kind) <=
                     static_cast<std::ptrdiff_t>(few_faults);
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (event.kind != Kind::fault) continue;
      raise(index, few                    ? Weight::fault
                   : focus_.covers(event) ? Weight::telling
                                          : Weight::background);
      if (!few || (event.fault != Fault::crash && event.fault != Fault::pause)) continue;
      // What it had just done, and if that was to commit, what it committed.
      for (std::size_t before = index; event.task != 0 && before-- > 0;) {
        if (events_[before].task != event.task || events_[before].call == 0) continue;
        raise(before, Weight::crux);
        if (!is_commit(events_[before])) break;
      }
    }
  }

  void weigh_evidence() {
    if (!trace_.failure) return;
    const std::vector<std::size_t>& evidence = trace_.failure->evidence;
    for (const std::size_t index : evidence) {
      // Among many sales, the holds would crowd out the cause.
      raise(index, evidence.size() > few_witnesses && is_grant(events_.at(index))
                       ? Weight::telling
                       : Weight::evidence);
    }
  }

  // Of equals, a failure's story takes the latest, and a pass's the earliest.
  std::vector<std::size_t> heaviest() const {
    std::vector<std::size_t> plot;
    for (std::size_t index = 0; index < weights_.size(); ++index) {
      if (weights_[index] != Weight::none) plot.push_back(index);
    }
    std::ranges::sort(plot, std::greater(), [&](std::size_t index) {
      return std::pair(weights_[index], trace_.failure ? index : ~index);
    });
    const auto telling = static_cast<std::size_t>(
        std::ranges::count_if(weights_, [](Weight weight) { return weight >= Weight::telling; }));
    plot.resize(std::min(plot.size(), std::clamp(telling, fewest_story_steps, most_story_steps)));
    std::ranges::sort(plot);
    return plot;
  }

  const Trace& trace_;
  const std::vector<Event>& events_;
  const Subjects& subjects_;
  Focus focus_;
  std::vector<Weight> weights_;
  std::map<std::uint64_t, std::vector<std::size_t>> calls_;  // By task, its uses of a port.
  std::map<std::int64_t, std::size_t> first_clicks_;         // By booking.
  std::map<RowName, std::size_t> last_writes_;
  std::map<std::string, std::size_t> last_table_writes_;
};

}  // namespace

std::vector<std::size_t> plot_of(const Trace& trace, const Subjects& subjects) {
  return Plotter(trace, subjects).plot();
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
