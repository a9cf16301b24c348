#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "impl/service/service.hpp"
#include "sim/linked/network.hpp"
#include "sim/linked/sql/engine.hpp"

namespace lastseat::sim {

// The database's read replica and its standby, for a design that has them. Each is up to date until
// a fault stops it, and is then a snapshot of the primary.
class Replicas {
 public:
  Replicas(Context& context, sql::Engine& engine, const impl::Needs& needs,
           std::function<void()> end_sessions);

  bool exist() const { return needs_.replica || needs_.standby != impl::Needs::Standby::none; }
  // The place where either may fall behind.
  void before_commit(const Call& call);
  // Nothing if the replica would answer as the primary does.
  std::optional<impl::Result> stale_answer(const impl::Statement& query);
  // Adds the snapshots' names, by session, for the state hash.
  void name_sessions(std::vector<std::uint64_t>& names) const;

 private:
  void lag(const Call& call);
  void fail_over_after(const Call& call);

  Context& context_;
  sql::Engine& engine_;
  const impl::Needs& needs_;
  std::function<void()> end_sessions_;
  std::optional<sql::SessionId> replica_;
  std::optional<sql::SessionId> standby_;
};

}  // namespace lastseat::sim
