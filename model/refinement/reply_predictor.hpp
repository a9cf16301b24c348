#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/facts/facts.hpp"
#include "model/facts/names.hpp"
#include "model/refinement/mismatch.hpp"
#include "model/spec/specification.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Runs the service's commands on the specification, and requires the same replies. That works only
// for a sequential history, so it stops at the first fault, overload or last call.
class ReplyPredictor {
 public:
  static constexpr std::uint32_t buyers = 4;
  static constexpr std::uint32_t orders_each = most_orders / buyers;

  void reset() { *this = {}; }
  MaybeMismatch observe(const Event& event, const Facts& facts, const Names& names);
  std::uint64_t state_hash() const;

 private:
  bool attempt(Command command);
  void expire_holds(const Facts& facts);
  void revoke(std::uint32_t slot, std::uint32_t seat);
  void cancel_event();
  std::optional<std::uint32_t> slot_of(const Order* order) const;
  // Each returns the specification's reply if the service's differs, and otherwise "".
  std::string_view hold(const Event& answer, const Facts& facts);
  std::string_view answer_about(std::uint32_t slot, const Event& answer, const Facts& facts);

  std::optional<Specification> specification_;
  Sale sale_;
  std::array<std::optional<std::size_t>, most_orders> orders_;  // Indexes into Facts::orders.
  bool payment_allowed_ = false;
  bool over_ = false;
};

}  // namespace lastseat::model
