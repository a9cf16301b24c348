#pragma once

#include <vector>

#include "impl/flawed/handled_events.hpp"
#include "impl/payments/settlement.hpp"

namespace lastseat::impl {

// "Handled" is committed before the work is done. After a crash in between, the provider's retry
// looks like a duplicate.
class ClaimThenWork : public WebhookHandler {
 public:
  std::vector<Migration> migrations() const override { return {handled_events_table()}; }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    const bool first = co_await mark_handled(context.database, webhook.id);
    if (!first) co_return;
    co_await settle(context, webhook.payment);
  }
};

}  // namespace lastseat::impl
