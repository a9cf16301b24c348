#pragma once

#include <vector>

#include "impl/flawed/fulfil_every_webhook.hpp"
#include "impl/flawed/handled_events.hpp"

namespace lastseat::impl {

// Fulfils once for each event id. But the buyer's return has no event id, and fulfils too.
class DeduplicateByEvent : public FulfilEveryWebhook {
 public:
  std::vector<Migration> migrations() const override { return {handled_events_table()}; }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    const bool first = co_await mark_handled(context.database, webhook.id);
    if (!first) co_return;
    co_await FulfilEveryWebhook::paid(context, webhook);
  }
};

}  // namespace lastseat::impl
