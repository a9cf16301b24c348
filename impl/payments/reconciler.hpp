#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Finishes what a crash, a lost webhook or a failed call left undone. Every instance runs it, as
// each step is safe to repeat.
void start_reconciler(Context context);

// One round's work on tickets that are due to be mailed or voided.
Task<void> follow_up_tickets(Context context);

}  // namespace lastseat::impl
