#pragma once

#include <string>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Every retry, on any instance, sends the same key, so the provider pays once.
class StableRefundKey : public RefundKey {
 public:
  std::string choose(Runtime&, const std::string& attempt) const override { return attempt; }
};

}  // namespace lastseat::impl
