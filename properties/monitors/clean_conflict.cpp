#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class CleanConflict final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::answered, Kind::shed, Kind::fault};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {Kind::answered, Kind::fault}; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::shed) {
      shed_tasks_.insert(event.task);
    } else if (event.kind == Kind::fault) {
      // The provider replays a saved 500 for as long as it keeps the idempotency key.
      if (event.fault == traces::Fault::provider_error && event.booking != 0)
        spoilt_.insert(event.booking);
    } else {
      judge(event, hearing);
    }
  }

  void reset() override {
    shed_tasks_.clear();
    spoilt_.clear();
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const std::uint64_t task : shed_tasks_) sum += hash_of(1, task);
    for (const std::int64_t booking : spoilt_) sum += hash_of(2, booking);
    return sum;
  }

 private:
  void judge(const Event& answer, Hearing& hearing) {
    const bool shed = !shed_tasks_.empty() && shed_tasks_.erase(answer.task) > 0;
    if (answer.route == Route::hold && answer.status >= 409) hearing.exercised();
    if (answer.status < 500 || shed || model::was_shed(answer)) return;
    const Facts& facts = hearing.facts;
    if (facts.disturbed(facts.request()) || spoilt_.contains(answer.booking)) return;
    hearing.fail(fmt::format("{} was answered {}, with no fault to explain it",
                             hearing.names.request(answer), answer.status),
                 {facts.request().asked_event});
  }

  boost::unordered_flat_set<std::uint64_t> shed_tasks_;
  boost::unordered_flat_set<std::int64_t> spoilt_;  // Bookings that met a provider's error.
};

}  // namespace

Property clean_conflict() {
  return property_of<CleanConflict>(
      {.name = "clean-conflict",
       .meaning = "Losing a race gets 409; a 5xx needs a fault or shed load to explain it.",
       .from_outside = true});
}

}  // namespace lastseat::properties::monitors
