#pragma once

#include <string>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// A new key for each call, as client libraries make by default. When a reply is lost the retry is
// a second refund, and the provider pays it if enough of the charge is left.
class FreshRefundKey : public RefundKey {
 public:
  std::string choose(Runtime& runtime, const std::string&) const override {
    return runtime.token();
  }
};

}  // namespace lastseat::impl
