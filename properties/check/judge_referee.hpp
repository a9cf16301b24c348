#pragma once

#include <span>
#include <string>

#include "model/search/exhaustive.hpp"
#include "properties/judge.hpp"

namespace lastseat::properties {

namespace exhaustive = model::exhaustive;

// Lends the monitors to an exhaustive search.
class JudgeReferee final : public exhaustive::Referee {
 public:
  JudgeReferee(const traces::Terms& terms, std::span<const std::string> properties)
      : judge_(terms, properties, Judge::Stop::at_the_end) {}

  void start_run() override { judge_.reset(); }
  void observe(const traces::Event& event) override { judge_.observe(event); }
  void end_run() override { judge_.add_coverage_to(coverage_); }
  const std::vector<traces::Failure>& failures() const override { return judge_.failures(); }
  std::uint64_t state_hash() const override { return judge_.state_hash(); }
  model::Kinds ordered() const override { return judge_.order_sensitive_kinds(); }

  const Coverage& coverage() const { return coverage_; }

 private:
  Judge judge_;
  Coverage coverage_;
};

}  // namespace lastseat::properties
