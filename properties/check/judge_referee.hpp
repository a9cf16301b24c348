#pragma once

#include <span>
#include <string>

#include "model/search/exhaustive.hpp"
#include "properties/judge.hpp"
#include "properties/tally.hpp"

namespace lastseat::properties {

namespace exhaustive = model::exhaustive;

// Lends the monitors to an exhaustive search.
class JudgeReferee final : public exhaustive::Referee {
 public:
  JudgeReferee(const traces::Terms& terms, std::span<const std::string> properties)
      : judge_(terms, properties, Judge::Stop::at_the_end) {}

  void start_run() override { judge_.reset(); }
  void observe(const traces::Event& event) override { judge_.observe(event); }
  void end_replay() override { judge_.forget_cases(); }
  void end_run(std::span<const std::string> parts, std::uint64_t used) override {
    judge_.add_coverage_to(coverage_);
    count_parts(coverage_, parts, used);
  }
  const std::vector<traces::Failure>& failures() const override { return judge_.failures(); }
  std::uint64_t state_hash() const override { return judge_.state_hash(); }
  std::vector<model::Use> uses_of(const traces::Event& event) const override {
    return judge_.uses_of(event);
  }

  const Coverage& coverage() const { return coverage_; }

 private:
  Judge judge_;
  Coverage coverage_;
};

}  // namespace lastseat::properties
