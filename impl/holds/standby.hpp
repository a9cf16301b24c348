#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Whether another server can take over from the database. It has no code: it is how the database
// is run, and tells the simulator which failovers to inject.
class Replication : public Part {
 public:
  static constexpr std::string_view key = "replication";

  bool always_runs() const override { return true; }
};

template <Needs::Standby kind>
class WithStandby : public Replication {
 public:
  void declare(Needs& needs) const override { needs.standby = kind; }
};

}  // namespace lastseat::impl
