#pragma once

#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class CleanConflict final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return {Kind::answered}; }

  void observe(const Event& answer, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (answer.status < 500) {
      if (answer.route == Route::hold && answer.status >= 409) hearing.exercised();
    } else if (facts.explains_failure(answer)) {
      hearing.excused();
    } else {
      hearing.fail(
          fmt::format("{} was answered {}, with no {} to explain it", hearing.names.request(answer),
                      answer.status, model::was_shed(answer) ? "load or fault" : "fault"),
          {facts.request().asked_event});
    }
  }
};

}  // namespace lastseat::properties::monitors
