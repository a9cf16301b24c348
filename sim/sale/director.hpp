#pragma once

#include <memory>
#include <string_view>

#include "sim/provider/payment_provider.hpp"
#include "sim/sale/crowd.hpp"
#include "sim/sale/sale_state.hpp"
#include "sim/sale/second_sale.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::sim {

// What a target can tell of whether its service has finished its work.
class ServiceStatus {
 public:
  struct Rest {
    std::string_view obstacle;  // Why the service is not at rest. Empty if it is.
    bool hopeless = false;      // Waiting longer will not remove the obstacle.
    bool settled = false;       // It shows no open money, so it needs no `settle_for`.
  };

  virtual ~ServiceStatus() = default;
  virtual Rest rest() const = 0;
  // Called once the service is at rest. Returns true while the target has more to do before the
  // last buyers come.
  virtual bool catch_up() = 0;
};

// Puts one sale on: creates the event, runs the crowd and the provider, stops the faults, waits for
// the service to settle and sends the last buyers.
class Director {
 public:
  // Waits cost nothing on a virtual clock, and must be short on a real one.
  struct Pace {
    // Faults outlast the last hold by this much, so that they also meet the work of cleaning up.
    Duration faulty_aftermath = 3min;
    Duration overtime = 1h;        // Faults stop at most this long after 8 * `hold_for`.
    Duration longest_unrest = 2h;  // A service that is still busy after this never drains.
    Duration longest_ticket_wait = Duration::max();  // For the last buyers, within `settle_for`.
  };

  // All of the references must outlive it.
  Director(Stage& stage, ServiceStatus& service, SaleState& state, const Scenario& scenario,
           const RunOptions& options, PaymentProvider::Settings provider, Pace pace);

  // Creates the scenario's events through the service. Throws impl::BadDesign if it refuses.
  Task<void> put_on_sale();
  void let_crowd_in();
  // Starts the next phase if it is due. The target calls this periodically.
  void advance(Duration now);

  Duration faults_stop_at() const;
  Duration settled_at() const;

  const Shop& shop() const { return shop_; }
  PaymentProvider& provider() { return provider_; }
  const PaymentProvider& provider() const { return provider_; }

 private:
  void send_last_buyers();

  Stage& stage_;
  ServiceStatus& service_;
  SaleState& state_;
  const Scenario& scenario_;
  Script* script_;
  Pace pace_;
  PaymentProvider provider_;
  Shop shop_;
  Crowd crowd_;
  std::unique_ptr<SecondSale> second_;  // Null unless the scenario has one.
};

}  // namespace lastseat::sim
