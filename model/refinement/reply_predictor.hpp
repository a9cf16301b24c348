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

// Gives the specification the same commands that the service got, and requires the same replies.
// That needs buyers who take turns, so it follows a run only until its first fault or last call.
class ReplyPredictor {
 public:
  static constexpr std::uint32_t buyers = 4;
  static constexpr std::uint32_t orders_each = most_orders / buyers;

  void reset() { *this = {}; }
  MaybeMismatch observe(const traces::Event& event, const Facts& facts, const Names& names);
  std::uint64_t state_hash() const;

 private:
  bool attempt(Command command);
  void expire_holds(const Facts& facts);
  void revoke(std::uint32_t slot, std::uint32_t seat);
  void cancel_event();
  std::optional<std::uint32_t> slot_of(const Order* order) const;
  // Each gives the reply that the specification has for it, if that differs from the service's.
  std::string_view hold(const traces::Event& answer, const Facts& facts);
  std::string_view answer_about(std::uint32_t slot, const traces::Event& answer,
                                const Facts& facts);

  std::optional<Specification> specification_;
  Sale sale_;
  std::array<std::optional<std::size_t>, most_orders>
      orders_;  // For each of the sale's, the facts'.
  bool payment_allowed_ = false;
  bool over_ = false;
};

}  // namespace lastseat::model
