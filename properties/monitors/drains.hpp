#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class Drains final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::answered, Kind::published, Kind::delivered, Kind::drained, Kind::stuck};
  }
  Kinds needs(const Terms& /*terms*/) const override { return {Kind::answered, Kind::drained}; }
  Kinds ordered(const Terms& /*terms*/) const override { return {Kind::answered, Kind::drained}; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    switch (event.kind) {
      case Kind::answered:
        note_admission(event, facts);
        if (event.route == Route::cancel_event || event.route == Route::refund_ticket) {
          on_organisers_answer(event, hearing);
        } else if (facts.past_last_call() && facts.order_of_another() == nullptr) {
          on_last_answer(event, hearing);
        }
        break;
      case Kind::published:
        if (!facts.past_last_call()) undelivered_.try_emplace(event.key, facts.event_index());
        break;
      case Kind::delivered: undelivered_.erase(event.key); break;
      case Kind::stuck:
        hearing.fail(fmt::format("the sale never came to rest: {}", event.text),
                     events_of(unmet_.empty() ? Outstanding() : admitted_, unmet_events()));
        break;
      default: on_drained(hearing);
    }
  }

  void reset() override {
    undelivered_.clear();
    unmet_.clear();
    admitted_.clear();
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [message, event] : undelivered_) sum += hash_of(1, message);
    for (const auto& [want, answer] : unmet_) sum += hash_of(2, want);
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

  std::vector<std::size_t> unmet_events() const {
    std::vector<std::size_t> events;
    events.reserve(unmet_.size());
    for (const auto& [want, answer] : unmet_) events.push_back(answer.event);
    return events;
  }

  // Only the last answer to each request counts, since a client may retry.
  void note_answer(const Event& answer, bool met, const Hearing& hearing) {
    const std::uint64_t want =
        hash_of(answer.buyer, answer.route, answer.ticket,
                answer.seats.empty() || answer.route != Route::hold ? 0 : answer.seats.front());
    if (met) return void(unmet_.erase(want));
    const Names& names = hearing.names;
    unmet_[want] = {
        hearing.facts.event_index(),
        answer.standing == Standing::waiting
            ? fmt::format("{} came when everyone else had gone, and was never let in",
                          names.buyer(answer.buyer))
            : fmt::format("{} never succeeded: it last got {}, with no fault to explain that",
                          names.request(answer), answer.status)};
  }

  void on_organisers_answer(const Event& answer, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const Ticket* ticket = facts.ticket();
    // A refusal is in order if an earlier request may have done the work.
    const bool done_before =
        model::was_refused(answer) &&
        (facts.cancellation() != Progress::unasked ||
         (answer.route == Route::refund_ticket && (ticket == nullptr || !ticket->firm())));
    const bool excused = answer.status / 100 != 4 && facts.explains_failure(answer);
    note_answer(answer, model::succeeded(answer) || done_before || excused, hearing);
  }

  void on_last_answer(const Event& answer, Hearing& hearing) {
    // The last buyers alone can hit the provider's rate limit, so a shed request may be retried.
    if (model::in_doubt(answer) && !(hearing.facts.request().shed && answer.status == 503)) {
      return hearing.fail(
          fmt::format("after every fault had ended, {} got {}", hearing.names.request(answer),
                      answer.status == 0 ? "no answer" : std::to_string(answer.status)),
          {hearing.facts.request().asked_event});
    }
    // refines-model judges whether stock was really gone, and fair-queue who is let in.
    const bool can_be_too_late =
        answer.route != Route::seat_map || hearing.facts.cancellation() != Progress::unasked;
    const bool too_late =
        (can_be_too_late && (answer.status == 409 || answer.status == 410)) ||
        (answer.route == Route::hold && (answer.status == 403 || answer.status == 422));
    note_answer(answer,
                (model::succeeded(answer) && answer.standing != Standing::waiting) || too_late,
                hearing);
  }

  void on_drained(Hearing& hearing) const {
    if (!hearing.facts.past_last_call()) return;
    hearing.exercised();
    if (!unmet_.empty()) {
      const auto first =
          std::ranges::min_element(unmet_, {}, [](const auto& each) { return each.second.event; });
      hearing.fail(first->second.complaint, {first->second.event});
    } else if (!undelivered_.empty()) {
      hearing.fail(
          fmt::format("{} never left the broker",
                      count_text(static_cast<std::int64_t>(undelivered_.size()), "message")),
          events_of(undelivered_));
    }
  }

  struct Unmet {
    std::size_t event = no_event;
    std::string complaint;
  };

  Outstanding undelivered_;  // By message.
  Outstanding admitted_;     // Only evidence: buyers who were let in and never checked out.
  boost::unordered_flat_map<std::uint64_t, Unmet> unmet_;  // By who wants what.
};

}  // namespace lastseat::properties::monitors
