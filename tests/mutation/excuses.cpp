#include "tests/mutation/excuses.hpp"

#include <algorithm>
#include <vector>

namespace lastseat::mutation {
namespace {

struct Rule {
  std::string_view statement;  // A part of the mutant's statement, or a wrong answer's place.
  std::string_view what;       // A part of what it does.
  std::string_view reason;
};

const std::vector<Rule> rules = {
    // The answer promises nothing that is not kept.
    {"pay", "answer 200 for 402", "a 200 says only that a payment exists; the booking is not sold"},
    {"booking", "show no tickets", "the buyer has them by mail"},

    // The statement does the same without the term, or does early what would be done anyway.
    {"UPDATE places SET state = 'CALLED'", "`event_id", "no two events have a place in common"},
    {"UPDATE seats SET status = 'AVAILABLE'", "`id = $1`",
     "the other terms match only seats that are to be freed as well"},
    {"UPDATE seats SET status = 'HELD'", "`status <> 'SOLD'`",
     "the row has just been found free, under a lock"},
    {"DELETE FROM places WHERE event_id", "`event_id", "it drops other places that have lapsed"},
    {"DELETE FROM places WHERE event_id", "`place <=", "it drops other places that have lapsed"},
    {"DELETE FROM places WHERE user_id", "`user_id",
     "whoever names another's booking loses only their own admission"},

    // The guard saves work or time, of which no property promises anything.
    {"SELECT front", "`next_round", "it only paces the rounds of admission"},
    {"WITH due AS", "SKIP LOCKED", "two instances follow up one row, which is safe to repeat"},
    {"UPDATE refunds SET looks", "`status", "a failed refund is looked at, and reported, again"},
    {"SELECT count(CASE", "", "the room admits people when nothing is left, and they are refused"},
    {"SELECT count(*) FROM pool_units", "`event_id", "the pool runs dry, and a taker refills it"},
    {"INSERT INTO outbox", "row count", "the consumer ignores a second message"},
    {"UPDATE refunds SET attempt", "drop",
     "a key is given up early, and the next one waits for a look-up"},
    {"UPDATE refunds SET status = 'SENT'", "`status", "a finished refund is looked at again"},
    {"UPDATE places SET state = CASE", "`lease_ends",
     "a lapsed place is renewed, and still counts towards the cap"},
    {"DELETE FROM places WHERE user_id", "`state",
     "a buyer who has been in, and queues again while paying, goes to the back"},
    {"UPDATE tickets SET status = 'VOIDING', mail_at = now() +", "row count",
     "it only gives 404 for a ticket that does not exist"},

    // Another guard covers for it, and the loss of that guard is caught by itself.
    {"UPDATE seats SET status = 'SOLD', version", "`status",
     "the booking's row refuses a second sale, which is rolled back"},
    {"AND status = 'SOLD' AND held_by", "drop",
     "the ticket's row refuses a second void, which is rolled back"},
    {"DELETE FROM outbox", "`message", "the reconciler settles a payment whose message is lost"},
    {"WHERE event_id = $1 AND version = $3", "commit before it",
     "of two orders that pass the buyer's limit at once, one fails on the version and counts "
     "again"},
    {"UPDATE bookings SET payment_id", "`status",
     "a payment for a released booking is refunded like any late one"},
    {"UPDATE refunds SET status = CASE", "`status",
     "a refund is marked failed only after the alert has gone"},
    {"UPDATE tickets SET status = 'VOIDING', mail_at = now() WHERE", "commit before it",
     "the organiser repeats a cancellation until it is confirmed"},
};

}  // namespace

std::optional<std::string_view> excuse_for(const Mutant& mutant) {
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) {
    return (mutant.place == rule.statement ||
            mutant.statement.find(rule.statement) != std::string::npos) &&
           mutant.what.find(rule.what) != std::string::npos;
  });
  return found == rules.end() ? std::nullopt : std::optional(found->reason);
}

}  // namespace lastseat::mutation
