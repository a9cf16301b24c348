#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "properties/judge.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::properties {

// A target with its judge. It belongs to one thread and serves run after run.
class Runner {
 public:
  // Sees each event after the judge has. Returns false to end the run.
  using Watcher = std::function<bool(const traces::Event&)>;

  // Judges the properties named, or all of them if none is.
  Runner(const sim::Scenario& scenario, std::span<const std::string> properties, Judge::Stop stop);
  // The same, on a target that the scenario does not name. It must outlive the runner.
  Runner(const sim::Scenario& scenario, sim::Target& target,
         std::span<const std::string> properties, Judge::Stop stop);

  sim::RunSummary run(sim::Chooser& chooser, const sim::RunOptions& options,
                      const Watcher& watcher = {});

  // Runs, and keeps the choices and events. Its failure is the gravest that the judge saw.
  traces::Trace record(sim::Chooser& chooser, sim::RunOptions options, const Watcher& watcher = {});

  const sim::Target& target() const { return target_; }
  const Judge& judge() const { return judge_; }
  void add_coverage_to(Coverage& coverage) const;

 private:
  sim::Scenario scenario_;
  std::unique_ptr<sim::Target> own_target_;
  sim::Target& target_;
  Judge judge_;
  std::uint64_t parts_used_ = 0;
};

// In the order of reports, which puts a seat sold twice before its lesser symptoms.
std::vector<traces::Failure> gravest_first(std::vector<traces::Failure> failures);

// Null if `property` is not among them.
const traces::Failure* find_failure(std::span<const traces::Failure> failures,
                                    std::string_view property);

std::size_t rank_of(std::string_view property);

}  // namespace lastseat::properties
