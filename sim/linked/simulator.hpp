#pragma once

#include <memory>

#include "sim/sale/target.hpp"

namespace lastseat::sim {

class Interposer;  // sim/linked/interposer.hpp

// The target for a C++ service that is linked in, and runs on simulated ports. No run affects the
// next.
class Simulator final : public Target {
 public:
  // Throws impl::BadDesign or impl::UnsupportedSql.
  explicit Simulator(const Scenario& scenario, Interposer* interposer = nullptr);
  ~Simulator() override;

  // Draws the sale, unless the run is untimed. Throws impl::UnsupportedSql.
  RunSummary run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) override;
  RunSummary run(Chooser& chooser, traces::EventSink& sink) { return run(chooser, sink, {}); }
  FaultSet faults() const override { return FaultSet().set(); }
  bool reports(traces::Kind /*kind*/) const override { return true; }
  bool replays_exactly() const override { return true; }
  std::span<const std::string> chosen_parts() const override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lastseat::sim
