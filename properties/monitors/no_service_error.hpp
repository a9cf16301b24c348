#pragma once

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoServiceError final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::asked, Kind::service_error};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {}; }

  void observe(const Event& event, Hearing& hearing) override {
    hearing.exercised();
    if (event.kind == Kind::service_error)
      hearing.fail(fmt::format("the service failed: {}", event.text));
  }
};

}  // namespace lastseat::properties::monitors
