#include <algorithm>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class Drains final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::answered, Kind::published, Kind::delivered,
            Kind::shed,     Kind::drained,   Kind::stuck};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return {Kind::answered, Kind::drained}; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    switch (event.kind) {
      case Kind::answered:
        note_admission(event, facts);
        if (facts.past_last_call()) on_last_answer(event, hearing);
        break;
      case Kind::published:
        if (!facts.past_last_call()) undelivered_.try_emplace(event.key, facts.event_index());
        break;
      case Kind::delivered: undelivered_.erase(event.key); break;
      case Kind::shed:
        if (facts.past_last_call()) shed_.insert(event.task);
        break;
      case Kind::stuck:
        hearing.fail(fmt::format("the sale never came to rest: {}", event.text),
                     events_of(waiting_.empty() ? Outstanding() : admitted_, events_of(waiting_)));
        break;
      default: on_drained(hearing);
    }
  }

  void reset() override {
    undelivered_.clear();
    waiting_.clear();
    admitted_.clear();
    shed_.clear();
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [message, event] : undelivered_) sum += hash_of(1, message);
    for (const auto& [buyer, event] : waiting_) sum += hash_of(2, buyer);
    for (const std::uint64_t task : shed_) sum += hash_of(3, task);
    return sum;
  }

 private:
  using Outstanding = boost::unordered_flat_map<std::uint64_t, std::size_t>;

  static std::vector<std::size_t> events_of(const Outstanding& outstanding,
                                            std::vector<std::size_t> events = {}) {
    for (const auto& [key, event] : outstanding) events.push_back(event);
    return events;
  }

  void note_admission(const Event& answer, const Facts& facts) {
    if (answer.standing == Standing::admitted) {
      admitted_.try_emplace(answer.buyer, facts.event_index());
    } else if (!admitted_.empty() &&
               (answer.route == Route::pay || answer.route == Route::release)) {
      admitted_.erase(answer.buyer);
    }
  }

  void on_last_answer(const Event& event, Hearing& hearing) {
    // The last buyers can exceed the provider's rate by themselves, and must then get through
    // later.
    const bool shed = shed_.erase(event.task) != 0 && event.status == 503;
    if (model::in_doubt(event) && !shed) {
      hearing.fail(
          fmt::format("after every fault had ended, {} got {}", hearing.names.request(event),
                      event.status == 0 ? "no answer" : std::to_string(event.status)),
          {hearing.facts.request().asked_event});
    } else if (event.standing == Standing::waiting || event.status == 503) {
      waiting_.insert_or_assign(event.buyer, hearing.facts.event_index());
    } else if (event.status != 429) {
      waiting_.erase(event.buyer);
    }
  }

  void on_drained(Hearing& hearing) const {
    if (!hearing.facts.past_last_call()) return;
    hearing.exercised();
    if (!waiting_.empty()) {
      const auto first = std::min_element(waiting_.begin(), waiting_.end());
      hearing.fail(fmt::format("{} came when everyone else had gone, and was never let in",
                               hearing.names.buyer(static_cast<std::uint32_t>(first->first))),
                   {first->second});
    } else if (!undelivered_.empty()) {
      hearing.fail(
          fmt::format("{} never left the broker",
                      count_text(static_cast<std::int64_t>(undelivered_.size()), "message")),
          events_of(undelivered_));
    }
  }

  Outstanding undelivered_;  // By message.
  Outstanding waiting_;      // By last buyer.
  Outstanding admitted_;     // Only evidence: buyers who were let in and never checked out.
  boost::unordered_flat_set<std::uint64_t> shed_;  // The last buyers' requests that met a limit.
};

}  // namespace

Property drains() {
  return property_of<Drains>(
      {.name = "drains",
       .meaning =
           "Once faults stop, new requests get answers, queues empty and the waiting room moves.",
       .eventual = true,
       .from_outside = true});
}

}  // namespace lastseat::properties::monitors
