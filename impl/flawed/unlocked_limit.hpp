#pragma once

#include "impl/holds/locked_limit.hpp"

namespace lastseat::impl {

// Counts, then holds. Two requests of one buyer each count before the other has committed.
class UnlockedLimit : public BuyerLimit {
 public:
  Task<bool> allows(Transaction& tx, const Allowance& wanted) const override {
    return within_limit(tx, wanted);
  }
};

}  // namespace lastseat::impl
