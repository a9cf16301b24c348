#include <algorithm>
#include <optional>

#include "sim/linked/sql/engine.hpp"
#include "tests/sim/linked/sql/differential/observation.hpp"

namespace lastseat::sim::sql {
namespace {

class Simulation : ClientListener {
 public:
  Simulation(const RandomSchedule& schedule, Luck luck)
      : luck_(std::move(luck)), heard_(schedule.sessions), waiting_(schedule.sessions) {
    for (std::size_t session = 0; session < schedule.sessions; ++session) connect();
    engine_.execute(id(0), impl::Sql::from_text(schedule.setup));
    engine_.listen(this);
  }

  void take(const Action& action) {
    if (waiting_[action.session]) return;
    steps.push_back({action, std::vector<Observation>(waiting_.size())});
    note(action.session, engine_.execute(id(action.session), impl::Sql::from_text(action.sql)));
    // The statement went on after it had woken another.
    const bool only_begins =
        (action.sql.starts_with("COMMIT;") || action.sql.starts_with("ROLLBACK;")) &&
        !action.sql.ends_with("SELECT 1");
    const bool went_on =
        waiting_[action.session] || (action.sql.find(';') != std::string::npos && !only_begins);
    if (run_woken() && went_on) steps.back().raced = true;
    while (const std::optional<std::size_t> session = next_due()) expire(*session);
    for (std::size_t session = 0; session < waiting_.size(); ++session) {
      for (const SessionId blocker : engine_.blockers(id(session))) {
        steps.back().sessions[session].blockers.insert(static_cast<std::size_t>(blocker));
      }
    }
  }

  bool may_commit(std::size_t session) const { return engine_.in_transaction(id(session)); }

  std::vector<ObservedStep> steps;

 private:
  static SessionId id(std::size_t session) { return static_cast<SessionId>(session); }

  void connect() { engine_.execute(engine_.connect(), impl::Sql::from_text(session_opening)); }

  void notice(SessionId session, std::string_view, std::string_view message) override {
    heard_[static_cast<std::size_t>(session)] += "warning " + std::string(message) + "\n";
  }

  void finished(SessionId session, std::span<const std::string> columns,
                std::span<const std::string> cells) override {
    for (const auto texts : {columns, cells}) {
      for (const std::string& text : texts) heard_[static_cast<std::size_t>(session)] += text + "|";
    }
  }

  void note(std::size_t session, const std::optional<impl::Result>& result) {
    waiting_[session] = !result;
    if (!result) return;
    steps.back().sessions[session].heard =
        std::exchange(heard_[session], "") +
        (result->failure ? "error " + result->failure->sqlstate + " " + result->failure->message
                         : "count " + std::to_string(result->row_count()));
  }

  bool run_woken() {
    std::size_t& luck = luck_[steps.size() - 1];
    std::vector<SessionId> woken;
    for (std::size_t resumed = 0;; ++resumed) {
      while (const std::optional<SessionId> session = engine_.take_woken())
        woken.push_back(*session);
      if (woken.empty()) return resumed > 0;
      if (resumed > 0) steps.back().raced = true;
      const SessionId next = woken[luck % woken.size()];
      luck /= woken.size();
      std::erase(woken, next);
      note(static_cast<std::size_t>(next), engine_.resume(next));
    }
  }

  std::optional<std::size_t> next_due() const {
    std::optional<std::size_t> first;
    for (std::size_t session = 0; session < waiting_.size(); ++session) {
      const std::optional<impl::Instant> due = engine_.deadline(id(session));
      if (due && (!first || *due < *engine_.deadline(id(*first)))) first = session;
    }
    return first;
  }

  void expire(std::size_t session) {
    engine_.set_time(std::max(engine_.time(), *engine_.deadline(id(session))));
    const std::optional<impl::Result> result = engine_.expire(id(session));
    if (waiting_[session]) {
      note(session, result);
    } else {
      steps.back().sessions[session].dropped = true;
      engine_.disconnect(id(session));
      connect();
      heard_[session].clear();
    }
    run_woken();
  }

  Luck luck_;
  Engine engine_{RowOrder::heap};
  std::vector<std::string> heard_;
  std::vector<bool> waiting_;
};

}  // namespace

std::vector<ObservedStep> simulate(const RandomSchedule& schedule, const Luck& luck) {
  Simulation simulation(schedule, luck);
  for (const Action& action : schedule.actions) {
    simulation.take(action);
    // Once is enough to see a failed transaction refuse work.
    if (simulation.steps.back().sessions[action.session].heard.starts_with("error 25P02")) {
      simulation.take({action.session, schedule.statements == "{serial}"
                                           ? "ROLLBACK; BEGIN ISOLATION LEVEL SERIALIZABLE"
                                           : "ROLLBACK; BEGIN"});
      simulation.take(action);
    }
  }
  for (std::size_t round = 0; round < schedule.sessions; ++round) {
    for (std::size_t session = 0; session < schedule.sessions; ++session) {
      if (simulation.may_commit(session)) simulation.take({session, "COMMIT"});
    }
  }
  simulation.take({0, schedule.closing});
  return std::move(simulation.steps);
}

}  // namespace lastseat::sim::sql
