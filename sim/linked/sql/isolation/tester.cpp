#include "sim/linked/sql/isolation/tester.hpp"

#include <algorithm>
#include <numeric>

namespace lastseat::sim::sql::isolation {
namespace {

// isolationtester asks this often whether a step is blocked, and cancels it after this long.
constexpr std::chrono::milliseconds poll_period{10};
constexpr std::chrono::seconds longest_wait{300};

using MessageKind = Reply::Message::Kind;

}  // namespace

void Tester::announce(const Schedule& schedule) {
  output += "\nstarting permutation:";
  for (const Turn& turn : schedule) output += " " + spec_.steps[turn.step].name;
  output += "\n";
}

void Tester::set_up() {
  for (const SqlBlock& setup : spec_.setups) prepare(setup, {}, true);
}

void Tester::set_up_sessions() {
  for (std::size_t at = 0; at < spec_.sessions.size(); ++at) {
    if (const auto& setup = spec_.sessions[at].setup) prepare(*setup, at, true);
  }
}

void Tester::tear_down_sessions() {
  for (std::size_t at = 0; at < spec_.sessions.size(); ++at) {
    if (const auto& teardown = spec_.sessions[at].teardown) prepare(*teardown, at, false);
  }
}

void Tester::tear_down() {
  if (spec_.teardown) prepare(*spec_.teardown, {}, false);
}

void Tester::drop_sessions() {
  for (const std::size_t session : waiting_) clients_.reconnect(session);
  for (std::size_t session = 0; session < active_.size(); ++session) {
    clients_.reconnect(session);
    active_[session] = {};
  }
  waiting_.clear();
}

const Reply& Tester::run_alone(const SqlBlock& sql, std::optional<std::size_t> session) {
  const std::size_t client = session.value_or(spec_.sessions.size());
  clients_.send(client, sql);
  if (!await_answer(client))
    throw SpecError(sql.line, "this waits for a lock that is never released");
  return clients_.reply(client);
}

// Shows only the last statement's rows, as PQexec would return them.
void Tester::prepare(const SqlBlock& sql, std::optional<std::size_t> session, bool essential) {
  const Reply& reply = run_alone(sql, session);
  std::string rows;
  for (const auto& [kind, text] : reply.messages) {
    if (kind != MessageKind::notice) {
      rows = text;
    } else if (session) {
      output += spec_.sessions[*session].name + ": " + text;
      ++notices_[*session];
    }
  }
  const std::optional<impl::SqlFailure>& failure = reply.result->failure;
  if (!failure) output += rows;
  if (failure && essential) throw SpecError(sql.line, "setup failed: " + failure->message);
  if (!failure) return;
  warnings += "teardown failed: " + failure->message + "\n";
  errors[failure->message] = failure->sqlstate;
}

std::optional<std::size_t> Tester::play(const Schedule& schedule, bool only_possible) {
  for (std::size_t position = 0; position < schedule.size(); ++position) {
    const Step& step = spec_.steps[schedule[position].step];
    if (!make_way(step.session, only_possible)) return position;
    clients_.send(step.session, step.sql);
    active_[step.session] = {&schedule[position], notices_};
    const bool ended = report(step.session, Patience::first_look);
    report_waiting(Patience::later_look);
    if (!ended) waiting_.push_back(step.session);
  }
  report_waiting(Patience::to_the_end);
  if (!waiting_.empty()) throw SpecError(0, "the markers of a permutation wait for each other");
  return std::nullopt;
}

// A session's last step must be seen to end before its next one starts.
bool Tester::make_way(std::size_t session, bool only_possible) {
  const impl::Instant limit = clients_.now() + 2 * longest_wait;
  while (const Turn* turn = active_[session].turn) {
    if (only_possible && !await_answer(session)) return false;
    const std::size_t waiting_before = waiting_.size();
    if (report(session, Patience::to_the_end)) std::erase(waiting_, session);
    report_waiting(Patience::later_look);
    if (waiting_.size() == waiting_before && !clients_.pass_to_deadline(limit)) {
      const Step& step = spec_.steps[turn->step];
      throw SpecError(step.sql.line, "the markers of step " + step.name + " are never satisfied");
    }
  }
  return true;
}

bool Tester::await_answer(std::size_t session) {
  const impl::Instant limit = clients_.now() + longest_wait;
  while (!clients_.reply(session).result) {
    if (!clients_.pass_to_deadline(limit)) return false;
  }
  return true;
}

// Says whether it reported the end of the session's step.
bool Tester::report(std::size_t session, Patience patience) {
  Active& active = active_[session];
  const Step& step = spec_.steps[active.turn->step];
  const bool first = patience == Patience::first_look;
  const auto still_waiting = [&] {
    if (first) output += "step " + step.name + ": " + step.sql.text + " <waiting ...>\n";
    return false;
  };
  if (first &&
      std::ranges::any_of(active.turn->markers, [](auto& marker) { return !marker.step; })) {
    return still_waiting();
  }
  const Reply& reply = clients_.reply(session);
  const impl::Instant limit = clients_.now() + longest_wait;
  while (!reply.result && patience != Patience::to_the_end && clients_.now() < limit) {
    if (!clients_.is_blocked(session)) {
      if (!clients_.pass_to_deadline(limit)) clients_.pass(longest_wait);
      continue;
    }
    clients_.pass(poll_period);
    if (clients_.is_blocked(session)) break;
  }
  print_messages(session, false);
  if (!reply.result && patience != Patience::to_the_end && clients_.is_blocked(session))
    return still_waiting();
  if (!reply.result && (clients_.now() >= limit || !await_answer(session))) {
    output += "isolationtester: canceling step " + step.name + " after " +
              std::to_string(longest_wait.count()) + " seconds\n";
    clients_.cancel(session);
  }
  print_messages(session, false);
  if (is_held_back(active)) return still_waiting();
  output += "step " + step.name + ": " + (first ? step.sql.text : "<... completed>") + "\n";
  Ending& ending = endings[active.turn->step] = {};
  ending.statements = std::ranges::count_if(
      reply.messages, [](const auto& message) { return message.kind != MessageKind::notice; });
  print_messages(session, true);
  if (const std::optional<impl::SqlFailure>& failure = reply.result->failure) {
    output += "ERROR:  " + failure->message + "\n";
    errors[failure->message] = failure->sqlstate;
    ending.error = failure->message;
  }
  active.turn = nullptr;
  return true;
}

void Tester::report_waiting(Patience patience) {
  const auto progress = [&] {
    return std::pair(waiting_.size(),
                     std::accumulate(notices_.begin(), notices_.end(), std::size_t{0}));
  };
  for (bool again = true; again;) {
    const auto before = progress();
    for (auto session = waiting_.begin(); session != waiting_.end();) {
      session = report(*session, patience) ? waiting_.erase(session) : session + 1;
    }
    const auto marked = [&](std::size_t session) {
      return !active_[session].turn->markers.empty();
    };
    again = progress() != before && std::ranges::any_of(waiting_, marked);
  }
}

bool Tester::is_held_back(const Active& active) const {
  return std::ranges::any_of(active.turn->markers, [&](const Marker& marker) {
    if (!marker.step) return false;
    const std::size_t other = spec_.steps[*marker.step].session;
    if (marker.notices) return notices_[other] < active.notices_before[other] + *marker.notices;
    return active_[other].turn && active_[other].turn->step == *marker.step;
  });
}

// libpq shows notices as they come, but reads no further than the first result until asked.
void Tester::print_messages(std::size_t session, bool all) {
  std::vector<Reply::Message>& messages = clients_.reply(session).messages;
  auto message = messages.begin();
  for (; message != messages.end() && (all || message->kind == MessageKind::notice); ++message) {
    if (message->kind == MessageKind::notice) {
      output += spec_.sessions[session].name + ": ";
      ++notices_[session];
    }
    output += message->text;
  }
  messages.erase(messages.begin(), message);
}

}  // namespace lastseat::sim::sql::isolation
