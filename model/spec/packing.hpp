#pragma once

#include <cstdint>

#include "model/spec/specification.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::model {

__extension__ using PackedSale = unsigned __int128;

struct PackedSaleHash {
  using is_avalanching = void;
  std::size_t operator()(PackedSale packed) const {
    return traces::mix(static_cast<std::uint64_t>(packed >> 64),
                       static_cast<std::uint64_t>(packed));
  }
};

// Fits a sale into 128 bits without loss, so that a search keeps whole states and not their hashes.
class Packing {
 public:
  // Throws std::invalid_argument if sales of this size do not fit.
  explicit Packing(const Rules& rules);

  PackedSale pack(const Sale& sale) const;
  Sale unpack(PackedSale packed) const;

 private:
  std::uint32_t orders_;
  std::uint32_t stock_bits_;
  std::uint32_t balance_bits_;
  std::uint32_t order_bits_;
};

}  // namespace lastseat::model
