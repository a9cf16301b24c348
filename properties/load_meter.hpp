#pragma once

#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "model/facts/facts.hpp"
#include "model/facts/kinds.hpp"
#include "properties/load.hpp"
#include "traces/event.hpp"

namespace lastseat::properties {

class LoadMeter {
 public:
  static constexpr model::Kinds watched = {traces::Kind::asked, traces::Kind::answered,
                                           traces::Kind::left, traces::Kind::lock_wait,
                                           traces::Kind::statement};

  void reset();
  void observe(const traces::Event& event, const model::Facts& facts);
  void add_to(Load& load, const model::Facts& facts) const;

 private:
  void on_asked(const traces::Event& event);
  void on_answered(const traces::Event& event, const model::Facts& facts);

  Load load_;
  std::int64_t last_busy_second_ = -1;
  boost::unordered_flat_map<std::uint64_t, traces::Time> waiting_since_;  // By call.
  boost::unordered_flat_set<std::uint64_t> unserved_;                     // By buyer and route.
  boost::unordered_flat_set<std::uint32_t> bots_with_holds_;
};

}  // namespace lastseat::properties
