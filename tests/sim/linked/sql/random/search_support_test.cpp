// An exhaustive search trusts state_hash and the AccessListener, so both are tested against what
// they claim: that certain differences between runs cannot be seen later.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include <rapidcheck.h>

#include "tests/sim/linked/sql/fixture.hpp"
#include "tests/sim/linked/sql/random/grammar.hpp"

namespace lastseat::sim::sql {
namespace {

using Touched = std::map<std::uint64_t, bool>;

bool commute(const Touched& one, const Touched& other) {
  return std::ranges::none_of(one, [&](const auto& access) {
    const auto found = other.find(access.first);
    return found != other.end() && (access.second || found->second);
  });
}

// Each action is one call: its statement, or else whatever its waiting session can do.
class Replayer : AccessListener {
 public:
  struct Run {
    std::vector<std::string> answers;
    std::vector<Touched> touched;
    std::uint64_t hash = 0;
  };

  explicit Replayer(const RandomSchedule& schedule) : sessions_(schedule.sessions) {
    engine_.execute(engine_.connect(), impl::Sql::from_text(schedule.setup));
    engine_.checkpoint();
    engine_.listen(this);
  }

  Run run(const std::vector<Action>& actions, std::size_t hash_after) {
    engine_.restore();
    engine_.set_time({});
    for (std::size_t session = 0; session < sessions_; ++session)
      engine_.set_rank(engine_.connect(), session + 1);
    waiting_.clear();
    woken_.clear();
    Run run;
    for (const Action& action : actions) {
      touched_.clear();
      run.answers.push_back(call(static_cast<SessionId>(action.session), action.sql));
      while (const std::optional<SessionId> session = engine_.take_woken()) woken_.insert(*session);
      run.touched.push_back(touched_);
      if (run.answers.size() == hash_after)
        run.hash = engine_.state_hash(std::vector<std::uint64_t>{1, 2, 3, 4});
    }
    return run;
  }

 private:
  void accessed(std::uint64_t resource, bool written) override { touched_[resource] |= written; }

  std::string call(SessionId session, const std::string& sql) {
    std::optional<impl::Result> result;
    if (waiting_.erase(session) == 0) {
      result = engine_.execute(session, impl::Sql::from_text(sql));
    } else if (woken_.erase(session) > 0) {
      result = engine_.resume(session);
    } else {
      result = engine_.cancel(session);
    }
    if (!result) waiting_.insert(session);
    return told(result) + (result ? "/" + std::to_string(result->row_count()) : "");
  }

  Engine engine_;
  std::size_t sessions_;
  std::set<SessionId> waiting_;
  std::set<SessionId> woken_;
  Touched touched_;
};

struct Swaps {
  int independent = 0;
  int merged = 0;
  int visible = 0;
};

void try_swaps(const RandomSchedule& schedule, Swaps& swaps) {
  std::vector<Action> actions = schedule.actions;
  for (int round = 0; round < 3; ++round) {
    for (std::size_t session = 0; session < schedule.sessions; ++session) {
      actions.push_back({session, round < 2 ? "COMMIT" : schedule.closing});
    }
  }
  Replayer replayer(schedule);
  for (std::size_t at = 0; at + 1 < schedule.actions.size(); ++at) {
    if (actions[at].session == actions[at + 1].session) continue;
    std::vector<Action> swapped = actions;
    std::swap(swapped[at], swapped[at + 1]);
    const Replayer::Run one = replayer.run(actions, at + 2);
    Replayer::Run other = replayer.run(swapped, at + 2);
    std::swap(other.answers[at], other.answers[at + 1]);
    const auto later = static_cast<std::ptrdiff_t>(at + 2);
    const bool same_future =
        std::equal(one.answers.begin() + later, one.answers.end(), other.answers.begin() + later);
    const bool independent = commute(one.touched[at], one.touched[at + 1]);
    if (independent && one.answers != other.answers)
      RC_FAIL("calls that conflict, from " + std::to_string(at));
    if (one.hash == other.hash && !same_future)
      RC_FAIL("states that differ, after " + std::to_string(at));
    swaps.independent += independent ? 1 : 0;
    swaps.merged += one.hash == other.hash ? 1 : 0;
    swaps.visible += same_future ? 0 : 1;
  }
}

TEST(SqlSearchSupport, IndependentCallsCommuteAndEqualHashesHaveEqualFutures) {
  // RC_PARAMS, if set, asks for a longer run.
  rc::detail::TestParams parameters{.seed = 1, .maxSuccess = 24};
  if (std::getenv("RC_PARAMS")) parameters = rc::detail::configuration().testParams;
  Swaps swaps;
  const auto result = rc::detail::checkTestable([&] { try_swaps(*random_schedules(), swaps); },
                                                rc::detail::TestMetadata(), parameters);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << result;
  EXPECT_GT(swaps.visible, 0);
  EXPECT_GT(swaps.independent, 2 * swaps.visible);
  EXPECT_GT(swaps.merged, 2 * swaps.visible);
}

}  // namespace
}  // namespace lastseat::sim::sql
