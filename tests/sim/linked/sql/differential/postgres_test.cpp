// Needs LASTSEAT_POSTGRES_URL, of a throwaway server: the test changes its settings.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <thread>

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>
#include <libpq-fe.h>
#include <poll.h>
#include <rapidcheck.h>

#include "tests/sim/linked/sql/differential/observation.hpp"

namespace lastseat::sim::sql {
namespace {

using namespace std::chrono_literals;
using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;

class RealConnection {
 public:
  RealConnection() : connection_(PQconnectdb(std::getenv("LASTSEAT_POSTGRES_URL")), PQfinish) {
    if (is_dropped()) throw std::runtime_error(PQerrorMessage(get()));
    PQsetNoticeReceiver(get(), hear, this);
  }

  PGconn* get() const { return connection_.get(); }
  bool is_dropped() const { return PQstatus(get()) != CONNECTION_OK; }
  bool is_busy() const { return busy_; }

  Answer run(const std::string& sql) const {
    Answer answer(PQexec(get(), sql.c_str()), PQclear);
    if (PQresultStatus(answer.get()) == PGRES_FATAL_ERROR)
      throw std::runtime_error(PQerrorMessage(get()));
    return answer;
  }

  void send(const std::string& sql) {
    heard_.clear();
    busy_ = PQsendQuery(get(), sql.c_str()) == 1;
  }

  // Reads what has arrived.
  void listen(Observation& seen) {
    PQconsumeInput(get());
    while (busy_ && PQisBusy(get()) == 0) {
      const Answer answer(PQgetResult(get()), PQclear);
      busy_ = answer != nullptr;
      if (answer) note(answer.get());
      if (!answer) seen.heard = heard_ + ending_;
    }
    seen.dropped = is_dropped();
  }

 private:
  static std::string field(const PGresult* answer, int code) {
    const char* text = PQresultErrorField(answer, code);
    return text ? text : "";
  }

  static void hear(void* self, const PGresult* notice) {
    if (field(notice, PG_DIAG_SQLSTATE) == "25P03") return;
    static_cast<RealConnection*>(self)->heard_ +=
        "warning " + field(notice, PG_DIAG_MESSAGE_PRIMARY) + "\n";
  }

  void note(PGresult* answer) {
    const int width = PQnfields(answer);
    for (int column = 0; column < width; ++column)
      heard_ += PQfname(answer, column) + std::string("|");
    for (int cell = 0; cell < PQntuples(answer) * width; ++cell) {
      heard_ += PQgetvalue(answer, cell / width, cell % width) + std::string("|");
    }
    const std::string count = PQcmdTuples(answer);
    ending_ = PQresultStatus(answer) == PGRES_FATAL_ERROR
                  ? "error " + field(answer, PG_DIAG_SQLSTATE) + " " +
                        field(answer, PG_DIAG_MESSAGE_PRIMARY)
                  : "count " + (count.empty() ? "0" : count);
    // PostgreSQL 18 has an error of its own for RESTRICT.
    ending_ = absl::StrReplaceAll(ending_,
                                  {{"error 23001", "error 23503"}, {"RESTRICT setting of ", ""}});
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  std::string heard_;
  std::string ending_;
  bool busy_ = false;
};

std::string describe(const std::vector<Observation>& sessions) {
  std::ostringstream text;
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    const Observation& seen = sessions[session];
    if (seen == Observation()) continue;
    text << "      " << session << ": " << seen.heard << (seen.dropped ? " dropped" : "");
    for (const std::size_t blocker : seen.blockers) text << " waits for " << blocker;
    text << "\n";
  }
  return text.str();
}

class RealServer {
 public:
  struct Difference {
    std::size_t step;
    bool raced;
    std::vector<Observation> seen;
    std::string story;
  };

  RealServer() {
    for (const std::string setting : {"fsync", "autovacuum", "jit"}) {
      control_.run("ALTER SYSTEM SET " + setting + " = off");
    }
    control_.run("ALTER SYSTEM SET timezone = 'UTC'");
    control_.run("SELECT pg_reload_conf()");
  }

  Planner planner() const {
    return PQserverVersion(control_.get()) < 160000 ? Planner::of_15 : Planner::newer;
  }

  // `pause` lets each new waiter make its deadlock check before the next step.
  std::optional<Difference> follow(const RandomSchedule& schedule,
                                   const std::vector<ObservedStep>& steps,
                                   std::chrono::milliseconds pause) {
    start(schedule);
    std::string story;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const auto& [action, expected, raced] = steps[at];
      sessions_[action.session]->send(action.sql);
      const std::vector<Observation> seen = watch(expected, 100 * pause);
      story += std::to_string(action.session) + ": " + action.sql + "\n" + describe(seen);
      if (seen != expected)
        return Difference{at, raced, seen, story + "but the simulator has\n" + describe(expected)};
      for (std::size_t session = 0; session < seen.size(); ++session) {
        if (seen[session].dropped) open(session);
      }
      const auto waits = [](const Observation& one) { return !one.blockers.empty(); };
      if (std::ranges::any_of(seen, waits)) std::this_thread::sleep_for(pause);
    }
    return std::nullopt;
  }

 private:
  void open(std::size_t session) {
    sessions_[session] = std::make_unique<RealConnection>();
    sessions_[session]->run(session_opening);
  }

  void start(const RandomSchedule& schedule) {
    for (std::size_t session = 0; session < sessions_.size(); ++session) {
      const auto& old = sessions_[session];
      if (!old || old->is_busy() || PQtransactionStatus(old->get()) != PQTRANS_IDLE) open(session);
      sessions_[session]->run(std::string("RESET ALL;") + session_opening);
    }
    control_.run("DROP TABLE IF EXISTS bookings, seats, events, entries, accounts, stays, rooms;" +
                 schedule.setup);
    // Every table leaves dead rows in the catalogues.
    if (++started_ % 200 == 0) control_.run("VACUUM");
  }

  std::set<std::size_t> blockers_of(const RealConnection& waiter) {
    const Answer pids = control_.run("SELECT unnest(pg_blocking_pids(" +
                                     std::to_string(PQbackendPID(waiter.get())) + "))");
    std::set<std::size_t> blockers;
    for (int row = 0; row < PQntuples(pids.get()); ++row) {
      for (std::size_t session = 0; session < sessions_.size(); ++session) {
        if (std::to_string(PQbackendPID(sessions_[session]->get())) ==
            PQgetvalue(pids.get(), row, 0)) {
          blockers.insert(session);
        }
      }
    }
    return blockers;
  }

  // Until the server is as expected, or time runs out, as it does sooner once an answer differs.
  std::vector<Observation> watch(const std::vector<Observation>& expected,
                                 std::chrono::milliseconds patience) {
    auto limit = std::chrono::steady_clock::now() + patience;
    std::vector<Observation> seen(expected.size());
    for (;;) {
      std::vector<pollfd> sockets;
      const auto now = std::chrono::steady_clock::now();
      const bool last_look = now > limit;
      for (std::size_t session = 0; session < seen.size(); ++session) {
        RealConnection& connection = *sessions_[session];
        connection.listen(seen[session]);
        const std::string& heard = seen[session].heard;
        if (!heard.empty() && heard != expected[session].heard)
          limit = std::min(limit, now + patience / 5);
        sockets.push_back({PQsocket(connection.get()), POLLIN, 0});
      }
      for (std::size_t session = 0; session < seen.size(); ++session) {
        const bool ask =
            sessions_[session]->is_busy() && (last_look || expected[session].heard.empty());
        seen[session].blockers = ask ? blockers_of(*sessions_[session]) : std::set<std::size_t>();
      }
      if (last_look || seen == expected) return seen;
      poll(sockets.data(), sockets.size(), 2);
    }
  }

  RealConnection control_;
  std::array<std::unique_ptr<RealConnection>, 4> sessions_;
  std::size_t started_ = 0;
};

void count_steps(const std::vector<ObservedStep>& steps, std::map<std::string, int>& tally) {
  for (const ObservedStep& step : steps) {
    ++tally["steps"];
    if (!step.sessions[step.action.session].blockers.empty()) ++tally["steps that waited"];
    for (const Observation& seen : step.sessions) {
      const std::size_t error = seen.heard.find("error ");
      if (error != std::string::npos) ++tally[seen.heard.substr(error, 11)];
      if (seen.dropped) ++tally["error 25P03"];
    }
  }
}

// Looks for an order of waking with which the simulator does what the server did. The race may
// lie some steps back, if all that it decided then was where rows are stored.
void learn_luck(const RandomSchedule& schedule, std::vector<ObservedStep> real,
                const RealServer::Difference& difference, Luck& luck) {
  real.resize(difference.step + 1);
  real.back().sessions = difference.seen;
  for (std::size_t step = real.size(); step-- > 0;) {
    Luck trial = luck;
    for (std::size_t order = 0; real[step].raced && order < 24; ++order) {
      trial[step] = order;
      std::vector<ObservedStep> simulated = simulate(schedule, trial);
      simulated.resize(real.size());
      if (!std::ranges::equal(real, simulated, {}, &ObservedStep::sessions,
                              &ObservedStep::sessions))
        continue;
      luck = trial;
      return;
    }
  }
}

// A doomed transaction fails at the next row that it meets, and the server also meets dead rows.
// It is enough that the simulator would not have let it commit.
bool only_failed_sooner(RandomSchedule schedule, const std::vector<ObservedStep>& steps,
                        const RealServer::Difference& difference, const Luck& luck) {
  const std::size_t session = steps[difference.step].action.session;
  const std::string& heard = difference.seen[session].heard;
  if (!heard.starts_with("error 40001") || !heard.ends_with("among transactions")) return false;
  for (schedule.actions.push_back({}); !schedule.actions.empty(); schedule.actions.pop_back()) {
    schedule.actions.back() = {session, "COMMIT"};
    const std::vector<ObservedStep> cut = simulate(schedule, luck);
    if (cut.size() > difference.step && cut[difference.step].action.sql == "COMMIT" &&
        cut[difference.step].action.session == session &&
        cut[difference.step].sessions[session].heard == heard)
      return true;
  }
  return false;
}

// A schedule agrees if, in some try, the server gives all the answers of one simulated run. A busy
// machine can delay a timer, and sessions that wake together may go on in any order.
TEST(RealPostgres, AgreesWithTheSimulatorOnRowsErrorsAndWhoWaits) {
  ASSERT_NE(std::getenv("LASTSEAT_POSTGRES_URL"), nullptr) << "run this through ./dev live";
  RealServer server;
  std::map<std::string, int> tally;
  std::string last_failure;  // RapidCheck tells only of its final rerun, which may pass.
  EXPECT_TRUE(rc::check([&] {
    const RandomSchedule schedule = *random_schedules(server.planner());
    Luck luck;
    std::optional<RealServer::Difference> furthest;
    for (const auto pause : {2ms, 3ms, 3ms, 3ms, 5ms, 5ms, 10ms, 30ms}) {
      const std::vector<ObservedStep> steps = simulate(schedule, luck);
      const std::optional<RealServer::Difference> difference =
          server.follow(schedule, steps, pause);
      if (!difference) {
        count_steps(steps, tally);
        ++tally[furthest ? "schedules that agreed on a later try"
                         : "schedules that agreed at once"];
        return;
      }
      if (only_failed_sooner(schedule, steps, *difference, luck)) {
        ++tally["schedules that agreed until a doomed transaction met a dead row"];
        return;
      }
      learn_luck(schedule, steps, *difference, luck);
      if (!furthest || difference->step >= furthest->step) furthest = difference;
    }
    // Writers that ran at once may have interleaved their rows, which only the closing read shows.
    const std::vector<ObservedStep> steps = simulate(schedule, luck);
    if (furthest->step + 1 == steps.size() && std::ranges::any_of(steps, &ObservedStep::raced))
      furthest->raced =
          std::ranges::is_permutation(furthest->seen[0].heard, steps.back().sessions[0].heard);
    if (!furthest->raced) RC_FAIL(last_failure = furthest->story);
    ++tally["schedules left out, as sessions that ran at once never agreed"];
    RC_DISCARD("a race");
  })) << last_failure;
  for (const auto& [what, count] : tally) std::cout << count << "\t" << what << "\n";
  EXPECT_GT(tally["steps that waited"], 0);
}

}  // namespace
}  // namespace lastseat::sim::sql
