#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Tidies expired holds away. Nothing depends on it, as takers reclaim them too.
class Sweeper : public Expiry {
 public:
  void start(Context context) const override {
    context.runtime.every("sweeper", context.parts.job_period,
                          [context] { return context.parts.stock->sweep(context); });
  }
};

}  // namespace lastseat::impl
