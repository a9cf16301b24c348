#pragma once

#include <memory>

#include "sim/sale/target.hpp"

namespace lastseat::sim {

// The processes of a scenario's [service], one message at a time on a virtual clock. They start
// with the first run. A run throws traces::BadInput if the service cannot be tested.
class LockstepTarget final : public Target {
 public:
  // Throws impl::BadDesign for a scenario that sets what only the linked simulation has.
  explicit LockstepTarget(const Scenario& scenario);
  ~LockstepTarget() override;

  RunSummary run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) override;
  void walk(const RunOptions& options) override;
  FaultSet faults() const override;
  bool reports(traces::Kind kind) const override;
  // Nearly always it does, but the service's threads and memory are its own.
  bool replays_exactly() const override { return false; }
  MissingFeatures missing_features() const override;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace lastseat::sim
