#include "sim/linked/replicas.hpp"

#include <array>
#include <utility>

namespace lastseat::sim {
namespace {

constexpr std::uint64_t replication = (Name() / "replication").hash;
constexpr Topic failover_delay_topic(Nature::timing, "failover-delay");

}  // namespace

Replicas::Replicas(Context& context, sql::Engine& engine, const impl::Needs& needs,
                   std::function<void()> end_sessions)
    : context_(context), engine_(engine), needs_(needs), end_sessions_(std::move(end_sessions)) {}

void Replicas::before_commit(const Call& call) {
  context_.touch(replication, false);
  if (needs_.replica && !replica_ && context_.fault_at(call.name, Fault::replica_lag, 1, 60) != 0)
    lag(call);
  if (needs_.standby != impl::Needs::Standby::none && !standby_ &&
      context_.fault_at(call.name, Fault::failover, 1, 30) != 0)
    fail_over_after(call);
}

void Replicas::lag(const Call& call) {
  const Duration length =
      context_.delay(call.name / "lag", 15s, context_.scenario.sale.hold_for + 1min);
  context_.record_fault(Fault::replica_lag, {Role::database},
                        "the replica stops before this commit", call.task, length, length);
  context_.touch(replication, true);
  replica_ = engine_.freeze();
  context_.kernel.event_queue().add(call.name / "caught up", 0, length, [this] {
    context_.touch(Explorer::everything, true);
    engine_.disconnect(std::exchange(replica_, std::nullopt).value());
  });
}

void Replicas::fail_over_after(const Call& call) {
  constexpr std::array<Duration, 3> delays = {1s, 30ms, 2ms};
  const Name name = call.name / "failover";
  const Duration delay =
      delays.at(context_.kernel.untimed()
                    ? 0
                    : context_.choose({name, failover_delay_topic, delays.size(), 600}));
  context_.touch(replication, true);
  context_.troubled_until = std::max(context_.troubled_until, context_.kernel.now() + delay);
  standby_ = engine_.freeze();
  context_.kernel.event_queue().add(name, 0, delay, [this, delay, task = call.task] {
    const bool loses = needs_.standby == impl::Needs::Standby::asynchronous;
    context_.touch(Explorer::everything, true);
    context_.record_fault(
        Fault::failover, {Role::database},
        loses ? "the standby takes over, without the last commits" : "the standby takes over", task,
        0s, loses ? delay : 0s);
    end_sessions_();
    if (loses) engine_.rewind_to(standby_.value());
    engine_.disconnect(std::exchange(standby_, std::nullopt).value());
  });
}

std::optional<impl::Result> Replicas::stale_answer(const impl::Statement& query) {
  context_.touch(replication, false);
  if (!replica_) return std::nullopt;
  return engine_.ask_frozen(*replica_, query.sql, query.parameters);
}

void Replicas::name_sessions(std::vector<std::uint64_t>& names) const {
  std::uint64_t name = replication;
  for (const std::optional<sql::SessionId>& session : {replica_, standby_}) {
    ++name;
    if (!session) continue;
    names.resize(std::max(names.size(), static_cast<std::size_t>(*session) + 1));
    names[static_cast<std::size_t>(*session)] = name;
  }
}

}  // namespace lastseat::sim
