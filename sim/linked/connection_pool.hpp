#pragma once

#include <list>
#include <vector>

#include "sim/linked/database_server.hpp"

namespace lastseat::sim {

// One instance's database port: a bounded pool whose waiters are served in order.
class ConnectionPool : public impl::Database {
 public:
  ConnectionPool(Context& context, Network& network, DatabaseServer& server, Caller& owner);

  std::size_t queue_length() override;
  Task<impl::Result> execute(impl::Lease* lease, impl::Statement statement) override;
  void release(impl::Lease lease, bool abandoned) noexcept override;

  bool has_open_transaction() const;
  // The instance has died. Leases from before mean nothing from now on.
  void cut_off(bool noticed);
  std::uint64_t state_hash() const;

 private:
  struct Slot {
    Shared<Connection> connection;
    std::uint64_t task = 0;
  };
  struct PooledCall : SqlCall {
    using SqlCall::SqlCall;
    std::uint32_t slot = 0;
  };

  Task<impl::Result> run(impl::Lease* lease, Shared<PooledCall> call);
  Task<void> roll_back(std::uint32_t slot);
  void lend(Shared<PooledCall> call);
  void dispatch(Shared<PooledCall> call);
  void give_back(std::uint32_t slot);
  void touch_pool() const;

  Context& context_;
  Network& network_;
  DatabaseServer& server_;
  Caller& owner_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> idle_;
  std::list<Shared<PooledCall>> waiters_;
};

}  // namespace lastseat::sim
