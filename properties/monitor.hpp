#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/facts/facts.hpp"
#include "model/facts/kinds.hpp"
#include "model/facts/names.hpp"
#include "properties/judge.hpp"
#include "traces/event.hpp"

namespace lastseat::properties {

// What a monitor may consult, and how it gives its verdict.
class Hearing {
 public:
  const model::Facts& facts;  // They already include the event being observed.
  const model::Names& names;

  // Reports a violation. `evidence` lists earlier events that show it; the current one is added.
  // Unless it `goes_on` in an audit, the monitor gets no more events until the next run.
  virtual void fail(std::string message, std::vector<std::size_t> evidence = {}) = 0;
  // Counts a case that could have violated the property.
  virtual void exercised() = 0;
  // Counts a case that cannot be judged, because a fault or a request in doubt allows any result.
  virtual void excused() = 0;

 protected:
  Hearing(const model::Facts& known, const model::Names& naming) : facts(known), names(naming) {}
  ~Hearing() = default;
};

// Judges one property of one run at a time.
class Monitor {
 public:
  virtual ~Monitor() = default;

  // The kinds of event that it wants. None, if the terms give it nothing to judge.
  virtual model::Kinds watches(const traces::Terms& terms) const = 0;
  // The kinds that the target must report, or the property is not judged.
  virtual model::Kinds needs(const traces::Terms& terms) const { return watches(terms); }
  // The kinds whose order between tasks can change the verdict. `check` tries each such order.
  virtual model::Kinds ordered(const traces::Terms& terms) const { return watches(terms); }
  // A finer dependency than `ordered`, for an order that matters only between a few events. It is
  // called for every event, watched or not. Each monitor has its own numbering of Use::thing.
  virtual std::optional<model::Use> use_of(const traces::Event& /*event*/) const { return {}; }
  // Whether it also wants other shops' events and forged ones, which concern no order.
  virtual bool watches_outsiders() const { return false; }
  // Whether it still judges rightly after a violation, so that an audit can list every one.
  virtual bool goes_on() const { return false; }

  virtual void observe(const traces::Event& event, Hearing& hearing) = 0;

  // A monitor must clear all of its state in `reset` and cover it in `state_hash`: the model
  // checker merges histories whose hashes are equal. The facts are hashed already.
  virtual void reset() = 0;
  virtual std::uint64_t state_hash(const model::Facts& facts) const = 0;
};

// A monitor that needs only the event and the facts.
class StatelessMonitor : public Monitor {
 public:
  bool goes_on() const override { return true; }
  void reset() final {}
  std::uint64_t state_hash(const model::Facts& /*facts*/) const final { return 0; }
};

struct Property {
  PropertyInfo info;
  std::function<std::unique_ptr<Monitor>()> make_monitor;
};

// Adds a property to every judge made from now on. Call it before any thread starts.
// Throws std::invalid_argument if the name is taken.
void add_property(Property property);

template <class ItsMonitor>
Property property_of(PropertyInfo info) {
  return {std::move(info), [] { return std::make_unique<ItsMonitor>(); }};
}

}  // namespace lastseat::properties
