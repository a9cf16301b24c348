#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/facts/facts.hpp"

namespace lastseat::model {

// Running totals of Facts::sure_units, for all orders and for each buyer's. They follow from the
// facts, so they need no hash.
class SureStock {
 public:
  static constexpr Kinds watched = {Kind::asked, Kind::answered, Kind::ticket_issued,
                                    Kind::ticket_voided, Kind::declined};

  void reset();
  // Call it after each event that it watches.
  void update(const Facts& facts);

  std::int64_t total() const { return total_; }
  std::int64_t of_buyer(std::uint32_t buyer) const;

 private:
  struct Counted {
    std::uint32_t buyer = 0;
    std::int64_t units = 0;
    bool deadline_noted = false;
  };

  void recount(const Order& order, const Facts& facts);

  std::vector<Counted> counted_;  // By order.
  boost::unordered_flat_map<std::uint32_t, std::int64_t> by_buyer_;
  std::int64_t total_ = 0;
  std::vector<std::pair<Time, std::size_t>> deadlines_;  // A heap, earliest first.
};

}  // namespace lastseat::model
