#pragma once

#include <string>
#include <vector>

#include "traces/render/plot.hpp"
#include "traces/render/subjects.hpp"
#include "traces/trace.hpp"

namespace lastseat::traces {

// Puts a trace's events into words about buyers, seats and money. All that it returns is printable.
class Narrator {
 public:
  explicit Narrator(const Trace& trace) : terms_(trace.terms), subjects_(trace.events) {}

  // What the event's actor did, without naming the actor: "holds A1 until 10:00".
  std::string what(const Event& event, const Beat& beat = {}) const;
  // "buyer 1's hold on A1 runs out".
  std::string lapse(const Event& grant) const;
  // On whose behalf the service did it: "for buyer 1", "in a job", or nothing.
  std::string behalf(const Event& event) const;

  const Subjects& subjects() const { return subjects_; }

 private:
  std::string deed(const Event& event, const Beat& beat) const;
  std::string stock(const Subject& subject) const;
  std::string request(const Event& event) const;
  std::string answer(const Event& event) const;
  std::string payment_news(const Event& event) const;
  std::string fault(const Event& event) const;
  std::string work(const Event& event, const Beat& beat) const;

  Terms terms_;
  Subjects subjects_;
};

// "buyer 1", "instance 2", "provider".
std::string actor_name(Actor actor);

// "impl/service/holds.cpp:21", or nothing.
std::string code_place(const Event& event);

}  // namespace lastseat::traces
