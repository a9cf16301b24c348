// Deadlock detection as in PostgreSQL's src/backend/storage/lmgr/README. Waiting behind another
// waiter is a soft edge, which may be reversed by reordering their queue.
#include <algorithm>
#include <optional>

#include "sim/linked/sql/core/locks.hpp"

namespace lastseat::sim::sql {
namespace {

struct Edge {
  Session* waiter;
  Session* blocker;
  bool soft;
};
using Edges = std::vector<Edge>;

Edges edges_from(Session& session) {
  const Wait& wait = session.wait;
  if (wait.what == Wait::For::transaction) return {{&session, wait.xid.session, false}};
  if (wait.what != Wait::For::lock) return {};
  const auto& waiters = wait.queue->waiters;
  const auto own =
      std::ranges::find(waiters, &session, [](auto& claim) { return claim.owner.session; });
  Edges edges;
  const auto add = [&](const LockQueue::Claim& claim, bool soft) {
    if (claim.owner.session != &session && conflict(claim.mode, own->mode)) {
      edges.push_back({&session, claim.owner.session, soft});
    }
  };
  for (const LockQueue::Claim& holder : wait.queue->holders) add(holder, false);
  for (auto ahead = waiters.begin(); ahead != own; ++ahead) add(*ahead, true);
  return edges;
}

bool leads_to(const Session& goal, Session& from, std::vector<bool>& visited, Edges& soft_edges) {
  for (const Edge& edge : edges_from(from)) {
    auto seen = visited[static_cast<std::size_t>(edge.blocker->id)];
    if (edge.blocker != &goal) {
      if (seen) continue;
      seen = true;
      if (!leads_to(goal, *edge.blocker, visited, soft_edges)) continue;
    }
    if (edge.soft) soft_edges.push_back(edge);
    return true;
  }
  return false;
}

// The soft edges of a cycle through `session`, if it is in one.
std::optional<Edges> cycle_through(const Database& database, Session& session) {
  std::vector<bool> visited(database.sessions.size());
  Edges soft_edges;
  if (!leads_to(session, session, visited, soft_edges)) return std::nullopt;
  return soft_edges;
}

// Puts each reversed edge's waiter ahead of its blocker, and moves as little else as it can.
bool reorder(LockQueue& queue, const Edges& reversed) {
  auto& waiters = queue.waiters;
  for (auto end = waiters.end(); end != waiters.begin(); --end) {
    const auto must_precede_another = [&](const LockQueue::Claim& claim) {
      return std::ranges::any_of(reversed, [&](const Edge& edge) {
        return edge.waiter == claim.owner.session &&
               std::any_of(waiters.begin(), end,
                           [&](auto& other) { return other.owner.session == edge.blocker; });
      });
    };
    const auto last =
        std::find_if_not(std::reverse_iterator(end), waiters.rend(), must_precede_another);
    if (last == waiters.rend()) return false;
    std::rotate(last.base() - 1, last.base(), end);
  }
  return true;
}

// Leaves the queues reordered if that ends every cycle through the sessions concerned.
bool untangle(const Database& database, Session& session, Edges& reversed) {
  std::vector<std::pair<LockQueue*, std::vector<LockQueue::Claim>>> originals;
  std::vector<Session*> concerned;
  for (const Edge& edge : reversed) {
    originals.emplace_back(edge.waiter->wait.queue, edge.waiter->wait.queue->waiters);
    concerned.insert(concerned.end(), {edge.waiter, edge.blocker});
  }
  concerned.push_back(&session);
  bool hopeless =
      !std::ranges::all_of(originals, [&](auto& saved) { return reorder(*saved.first, reversed); });
  std::optional<Edges> cycle;
  for (Session* each : concerned) {
    if (std::optional<Edges> found = cycle_through(database, *each)) cycle = std::move(found);
    hopeless = hopeless || (cycle && cycle->empty());
  }
  if (!hopeless && !cycle) return true;
  for (const auto& [queue, waiters] : originals) queue->waiters = waiters;
  if (hopeless || reversed.size() >= database.sessions.size()) return false;
  for (const Edge& edge : *cycle) {
    reversed.push_back(edge);
    if (untangle(database, session, reversed)) return true;
    reversed.pop_back();
  }
  return false;
}

}  // namespace

std::vector<Session*> blockers_of(Session& session) {
  std::vector<Session*> blockers;
  for (const Edge& edge : edges_from(session)) {
    if (std::ranges::count(blockers, edge.blocker) == 0) blockers.push_back(edge.blocker);
  }
  return blockers;
}

bool is_deadlocked(Database& database, Session& session) {
  database.accesses.used_waits();
  Edges reversed;
  if (!untangle(database, session, reversed)) return true;
  for (const Edge& edge : reversed) {
    if (LockQueue* queue = edge.waiter->wait.queue) grant_waiters(database, *queue);
  }
  return false;
}

}  // namespace lastseat::sim::sql
