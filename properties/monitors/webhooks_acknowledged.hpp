#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// A refused webhook is retried by the provider, so only a lasting refusal is a violation.
class WebhooksAcknowledged final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::webhook_answered, Kind::faults_stopped, Kind::drained, Kind::stuck};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {Kind::drained}; }
  // Only a refusal is order-dependent: on faults, on a duplicate's answer and on phase changes.
  std::optional<model::Use> use_of(const Event& event) const override {
    constexpr Kinds bearing = {Kind::webhook_answered, Kind::fault,   Kind::faults_stopped,
                               Kind::last_call,        Kind::drained, Kind::stuck};
    if (!bearing.contains(event.kind)) return {};
    return model::Use{.written = event.kind == Kind::webhook_answered && !model::succeeded(event)};
  }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::faults_stopped) {
      faults_stopped_ = true;
    } else if (event.kind == Kind::webhook_answered) {
      on_answer(event, hearing);
    } else if (!refused_.empty()) {
      const auto earliest = std::ranges::min_element(
          refused_, {}, [](const auto& each) { return each.second.first_event; });
      report_violation(earliest->second, hearing);
    }
  }

  void reset() override {
    refused_.clear();
    faults_stopped_ = false;
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = faults_stopped_ ? 1 : 0;
    for (const auto& [id, each] : refused_) sum += hash_of(id, std::min(each.count, enough));
    return sum;
  }

 private:
  // With gaps that double from two seconds, this many span over four minutes.
  static constexpr std::int64_t enough = 8;

  // Consecutive refusals of one webhook that no fault explains.
  struct Refusals {
    std::int64_t booking = 0;
    std::size_t first_event = no_event;
    std::size_t last_event = no_event;
    std::int64_t count = 0;
    std::int32_t status = 0;
  };

  void on_answer(const Event& answer, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const std::uint64_t id = answer.key != 0 ? answer.key : hash_of(answer.booking, answer.payment);
    if (model::succeeded(answer) || facts.explains_failure(answer)) {
      model::succeeded(answer) ? hearing.exercised() : hearing.excused();
      refused_.erase(id);
      return;
    }
    Refusals& refusals =
        refused_.try_emplace(id, Refusals{answer.booking, facts.event_index()}).first->second;
    refusals.last_event = facts.event_index();
    refusals.status = answer.status;
    if (++refusals.count >= enough && faults_stopped_) report_violation(refusals, hearing);
  }

  static void report_violation(const Refusals& refusals, Hearing& hearing) {
    hearing.fail(
        fmt::format("a webhook about {} was never acknowledged: it got {}, with no fault to "
                    "explain that",
                    hearing.names.booking(refusals.booking),
                    refusals.status == 0 ? "no answer" : std::to_string(refusals.status)),
        {refusals.first_event, refusals.last_event});
  }

  boost::unordered_flat_map<std::uint64_t, Refusals> refused_;  // By the event's id.
  bool faults_stopped_ = false;
};

}  // namespace lastseat::properties::monitors
