#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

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

}  // namespace

Property no_service_error() {
  return property_of<NoServiceError>(
      {.name = "no-service-error",
       .meaning = "The service never throws, fails an assertion, aborts or spins."});
}

}  // namespace lastseat::properties::monitors
