#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/facts/facts.hpp"
#include "model/facts/kinds.hpp"
#include "model/facts/per_seat.hpp"
#include "properties/judge.hpp"
#include "traces/event.hpp"

namespace lastseat::properties {

// The situation in which a run ended without draining.
inline constexpr std::string_view never_drained = "never-drained";

// Makes no entry for a count of zero.
void add_count(Coverage::Counts& counts, std::string_view name, std::uint64_t count);

// Counts one run, in which `used` has a bit for each of the chosen `parts` that ran.
void count_parts(Coverage& coverage, std::span<const std::string> parts, std::uint64_t used);

class Tally {
 public:
  static constexpr model::Kinds watched = {traces::Kind::answered,         traces::Kind::refunded,
                                           traces::Kind::webhook_answered, traces::Kind::fault,
                                           traces::Kind::counted,          traces::Kind::stuck};

  void reset();
  void observe(const traces::Event& event, const model::Facts& facts);
  void add_to(Coverage& coverage, const model::Facts& facts) const;

 private:
  void on_grant(const model::Facts& facts);

  std::array<std::uint64_t, traces::fault_names.size()> faults_{};
  std::vector<std::pair<std::string_view, std::uint64_t>> reached_;
  std::vector<std::pair<int, std::uint64_t>> hold_replies_;
  // By booking: how many webhooks about a successful payment were acknowledged.
  boost::unordered_flat_map<std::int64_t, std::uint64_t> webhooks_;
  model::Occupants holders_;
};

}  // namespace lastseat::properties
