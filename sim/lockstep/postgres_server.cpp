#include "sim/lockstep/postgres_server.hpp"

#include <algorithm>
#include <limits>

#include "sim/lockstep/postgres_link.hpp"

namespace lastseat::sim::lockstep {
namespace {

constexpr Topic waiter_topic(Nature::timing, "lock-waiter");

}  // namespace

PostgresServer::PostgresServer(Context& context)
    : context_(context),
      group_(context.tracer, "PostgreSQL", context.folder.path() / "postgres.log",
             postgres_traps(true)),
      own_session_(std::numeric_limits<std::size_t>::max()) {
  context.set_clock(group_);
  socket_path_ = context.installation.start_postgres(group_, context.folder.path());
  own_ = Socket::to_path(socket_path_);
  exchange(PostgresSession::startup_message(Installation::user, Installation::database));
}

std::shared_ptr<Link> PostgresServer::link(Endpoint& endpoint, Socket client) {
  std::erase_if(links_, [](const auto& link) { return link.expired(); });
  auto link = std::make_shared<PostgresLink>(context_, endpoint, std::move(client), *this);
  links_.push_back(link);
  return link;
}

bool PostgresServer::run(PostgresLink& link) {
  // Most statements end in one go, which saves a look at every backend.
  context_.tracer.yield(2);
  if (link.listen()) return true;
  group_.settle();
  if (link.listen()) return true;
  group_.hold(link.backend());
  return false;
}

void PostgresServer::wake_others(Name cause) {
  const auto count = static_cast<std::uint32_t>(waiters_.size());
  if (count > 1) {
    const std::uint32_t first = context_.choose({cause / "waiter", waiter_topic, count, 300});
    std::ranges::rotate(waiters_, waiters_.begin() + first);
  }
  for (std::size_t at = 0; at < waiters_.size();) {
    const std::shared_ptr<PostgresLink> waiter = waiters_[at++];
    group_.release(waiter->backend());
    if (!run(*waiter)) continue;
    std::erase(waiters_, waiter);
    waiter->finish();
    at = 0;  // It may have let go of what the others wait for.
  }
  if (!has_listeners_) return;
  group_.settle();
  pass_news();
}

// Not by the connections' age, since which one a pool hands out depends on the sales before.
void PostgresServer::pass_news() {
  std::vector<std::shared_ptr<PostgresLink>> open;
  for (const auto& known : links_) {
    if (auto link = known.lock()) open.push_back(std::move(link));
  }
  std::ranges::stable_sort(
      open, {}, [](const auto& link) { return link->owner ? link->owner->name.hash : 0; });
  for (const auto& link : open) link->pass_news();
}

bool PostgresServer::is_active(pid_t backend) const {
  return std::ranges::count(waiters_, backend, &PostgresLink::backend) != 0 ||
         std::ranges::any_of(links_, [&](const auto& known) {
           const auto link = known.lock();
           return link && link->backend() == backend && link->in_transaction();
         });
}

bool PostgresServer::has_open_transactions() const {
  return std::ranges::any_of(links_, [](const auto& known) {
    const auto link = known.lock();
    return link && link->in_transaction();
  });
}

std::optional<Duration> PostgresServer::next_timer() const {
  if (!has_waiters() && !has_open_transactions()) return std::nullopt;
  return Context::next_timer(group_,
                             [this](pid_t process, Nanoseconds) { return is_active(process); });
}

void PostgresServer::fire_timers() {
  context_.set_clock(group_);
  if (!group_.fire_timers([this](pid_t process, Nanoseconds) { return is_active(process); }))
    return;
  group_.settle();
  wake_others((Name() / "database timer")[context_.sale != nullptr
                                              ? (context_.now() - context_.sale->opening()).count()
                                              : 0]);
  // A session that idled too long in its transaction has been ended.
  pass_news();
}

void PostgresServer::exchange(const std::string& bytes) {
  std::string input = bytes;
  own_session_.cycles.clear();
  own_session_.take_cycle(input);
  context_.set_clock(group_);
  own_.send(bytes);
  std::string said;
  for (bool moved = true; moved;) {
    group_.settle();
    moved = own_.exchange();
    if (own_session_.take_reply(own_.input, said, true)) return;
  }
  throw traces::BadInput("the throwaway PostgreSQL does not answer", group_.end_of_log());
}

std::vector<std::vector<std::string>> PostgresServer::query(const std::string& sql) {
  exchange(PostgresSession::query_message(sql));
  Statement& result = own_session_.cycles.front().statements.front();
  if (!result.sqlstate.empty())
    throw traces::BadInput("cannot save or restore the service's tables: " + result.message);
  return std::move(result.rows);
}

impl::live::HttpResponse PostgresServer::query_for_user(const std::string& sql,
                                                        const ShopAccess::Texts& parameters) {
  exchange(PostgresSession::query_message(sql, parameters));
  const Statement& result = own_session_.cycles.front().statements.front();
  if (!result.sqlstate.empty()) return {500, {}, "PostgreSQL says: " + result.message};
  return {200, {}, result.rows.empty() || result.rows[0].empty() ? "" : result.rows[0][0]};
}

}  // namespace lastseat::sim::lockstep
