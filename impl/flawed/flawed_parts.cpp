#include "impl/flawed/blind_release.hpp"
#include "impl/flawed/cancel_in_memory.hpp"
#include "impl/flawed/careless_capture.hpp"
#include "impl/flawed/claim_then_work.hpp"
#include "impl/flawed/confirm_any_payment.hpp"
#include "impl/flawed/confirm_by_booking.hpp"
#include "impl/flawed/deduplicate_by_event.hpp"
#include "impl/flawed/forgetful_room.hpp"
#include "impl/flawed/fresh_refund_key.hpp"
#include "impl/flawed/fulfil_every_webhook.hpp"
#include "impl/flawed/ignore_late_payment.hpp"
#include "impl/flawed/instance_clock.hpp"
#include "impl/flawed/leaky_room.hpp"
#include "impl/flawed/map_decides.hpp"
#include "impl/flawed/mark_then_publish.hpp"
#include "impl/flawed/one_statement_groups.hpp"
#include "impl/flawed/payment_in_transaction.hpp"
#include "impl/flawed/payment_per_click.hpp"
#include "impl/flawed/piecemeal_groups.hpp"
#include "impl/flawed/publish_before_commit.hpp"
#include "impl/flawed/read_then_write.hpp"
#include "impl/flawed/redis_blind_release.hpp"
#include "impl/flawed/redis_setnx_then_expire.hpp"
#include "impl/flawed/redis_ttl_hold.hpp"
#include "impl/flawed/redis_unfenced.hpp"
#include "impl/flawed/replica_reads.hpp"
#include "impl/flawed/row_count_ignored.hpp"
#include "impl/flawed/sweeper_only.hpp"
#include "impl/flawed/synchronized_early_unlock.hpp"
#include "impl/flawed/synchronized_hold.hpp"
#include "impl/flawed/trust_any_decline.hpp"
#include "impl/flawed/unlocked_limit.hpp"
#include "impl/flawed/unordered_groups.hpp"
#include "impl/flawed/version_throws.hpp"
#include "impl/flawed/weak_isolation.hpp"
#include "impl/holds/standby.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

void add_flawed_parts(Registry& registry) {
  registry.flawed<ReadThenWrite>("read-then-write", "SELECT, check, UPDATE");
  registry.flawed<SynchronizedHold>("synchronized", "A mutex, which guards only one instance");
  registry.flawed<SynchronizedEarlyUnlock>("early-unlock", "A mutex released before COMMIT");
  registry.flawed<RowCountIgnored>("row-count-ignored", "The conditional UPDATE, left unchecked");
  registry.flawed<VersionThrows>("version-throws", "A lost version check is an error");
  registry.flawed<RedisUnfenced>("redis-unfenced", "A Redis lock is the only guard");
  registry.flawed<RedisBlindRelease>("redis-blind-release", "A Redis lock released by plain DEL");
  registry.flawed<RedisSetnxThenExpire>("redis-setnx-then-expire", "Lock and TTL set separately");
  registry.flawed<MapDecides>("map-decides", "The cached map is the only check");
  registry.flawed<SerializableOnce>("serializable-once", "SERIALIZABLE, with no retry");
  registry.flawed<RepeatableReadHold>("repeatable-read",
                                      "SELECT, check, UPDATE at REPEATABLE READ");
  registry.flawed<ReplicaDecides>("replica-decides",
                                  "A read replica says whether the seat is free");
  registry.flawed<RedisTtlHold>("redis-ttl", "The hold is a Redis key, and nothing else");
  registry.flawed<WithStandby<Needs::Standby::asynchronous>>("asynchronous",
                                                             "The standby follows later");

  registry.flawed<UnorderedGroups>("unordered", "Locked in the buyer's order");
  registry.flawed<OneStatementGroups>("one-statement", "Locked by one SELECT with no ORDER BY");
  registry.flawed<PiecemealGroups>("piecemeal", "A transaction for each seat");
  registry.flawed<UnlockedLimit>("unlocked", "Counted with no lock");
  registry.flawed<InstanceClock>("instance", "Each instance's own");
  registry.flawed<BlindRelease>("blind-task", "A task per hold frees the seat, whoever holds it");
  registry.flawed<SweeperOnly>("sweeper-only", "Only by a job that books its own next run");

  registry.flawed<PaymentPerClick>("per-click", "A new one for every request");
  registry.flawed<PaymentInTransaction>("in-transaction", "Under a lock on the booking");
  registry.flawed<CaptureOnce>("capture-once", "Authorised, then captured with the answer unread");
  registry.flawed<CaptureFirst>("capture-first",
                                "Authorised, and captured before the seat is sold");

  registry.flawed<FulfilEveryWebhook>("every-delivery", "Issue tickets for each delivery");
  registry.flawed<DeduplicateByEvent>("by-event-id", "Issue tickets for each new event id");
  registry.flawed<ClaimThenWork>("claim-then-work", "Commit \"handled\", then do the work");
  registry.flawed<MarkThenPublish>("mark-then-publish", "Mark the order, then publish");
  registry.flawed<PublishBeforeCommit>("publish-before-commit", "Publish, then commit the mark");
  registry.flawed<TrustAnyDecline>("trust-any-decline", "A decline releases even a sold order");
  registry.flawed<ReplicaLookup>("replica-lookup",
                                 "Ignore a payment that the replica does not know");

  registry.flawed<ConfirmByBooking>("booking-row", "The booking's own status and deadline");
  registry.flawed<ConfirmAnyPayment>("confirm", "It buys the seats, whoever has them");
  registry.flawed<IgnoreLatePayment>("ignore", "Nothing");
  registry.flawed<FreshRefundKey>("fresh", "A new one for each retry");
  registry.flawed<CancelInMemory>("in-memory", "From a list in one process");

  registry.flawed<ForgetfulRoom>("per-session", "A place lasts as long as a session in memory");
  registry.flawed<LeakyRoom>("checkout-only", "Admissions never lapse");
}

}  // namespace lastseat::impl
