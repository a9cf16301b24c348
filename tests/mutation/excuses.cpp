#include "tests/mutation/excuses.hpp"

#include <algorithm>
#include <vector>

namespace lastseat::mutation {
namespace {

struct Rule {
  std::string_view place;  // A part of the mutant's place, or of its statement.
  std::string_view what;   // A part of what it does.
  Excuse excuse;
};

constexpr Excuse one_event{false, "it tells events apart, and a run has only one"};
constexpr Excuse own_bookings{false, "it tells bookings' owners apart, and buyers use their own"};
constexpr Excuse own_keys{false, "it matters if two buyers choose one key, and they never do"};
constexpr Excuse with_cancellation{false, "it guards a cancellation, and its scenario has none"};

// Three statements that free a seat.
constexpr std::string_view release = "NULL WHERE id = $1 AND status = 'HELD' AND held_by";
constexpr std::string_view restock = "NULL WHERE id = $1 AND status = 'SOLD'";
constexpr std::string_view sweep = "NULL WHERE id = $1 AND status = 'HELD' AND hold_expires_at";

constexpr Excuse harmless(std::string_view reason) { return {true, reason}; }

const std::vector<Rule> rules = {
    {"", "`event_id = ", one_event},
    {"SELECT cancelled FROM events", "`id = $1`", one_event},
    {"UPDATE events", "`id = $1`", one_event},
    {"SELECT front", "`id = $1`", one_event},
    {"DELETE FROM places WHERE user_id", "`id = $2`", one_event},
    {"DELETE FROM places WHERE user_id", "`user_id = $1`", own_bookings},
    {"DELETE FROM places WHERE user_id",
     "`state = 'INSIDE'`",
     {false, "it matters to a buyer who queues again while paying, and none does"}},
    {"UPDATE tickets SET status = 'VOIDING",
     "row count",
     {false, "it gives 404 for an unknown ticket, and the organiser names none"}},
    {"UPDATE bookings SET status = 'RELEASED' WHERE id = $1 AND status IN",
     "row count",
     {false, "the specification lets an order be sold after its buyer is told it is released"}},
    {"confirm_by_seat.hpp", "held_by", own_keys},
    {release, "held_by", own_keys},
    {restock, "held_by", own_keys},
    {"confirm_by_seat.hpp",
     "hold_key",
     {false, "it takes a buyer who holds the seat again as the first payment is confirmed"}},
    {"INSERT INTO buyers", "commit before it", with_cancellation},
    {"reclaim_late_payment.hpp", "commit before it", with_cancellation},

    {"SELECT front", "next_round", harmless("it only paces the rounds of admission")},
    {"UPDATE places SET state = 'CALLED'", "lease_ends",
     harmless("a lapsed visitor who is called is dropped in the next round")},
    {"DELETE FROM places WHERE event_id", "place <= $2", harmless("it only narrows the scan")},
    {"SELECT count(CASE", "status <> 'SOLD'",
     harmless("the room never says sold out, but holds are still refused")},
    {"UPDATE bookings SET status = 'RELEAS", "commit before it",
     harmless("a booking without its seats cannot be sold, so its money is refunded")},
    {"UPDATE bookings SET status = 'REFUND", "commit before it",
     harmless("the booking is still due to be checked, so the reconciler refunds it")},
    {"UPDATE bookings SET payment_id", "status = 'HELD'",
     harmless("a payment for a released booking is refunded like any late one")},
    {"durable_cancellation.hpp", "commit before it",
     harmless("the organiser repeats a cancellation until it is confirmed")},
    {"DELETE FROM outbox", "", harmless("the reconciler settles an order whose message is lost")},
    {"INSERT INTO outbox", "row count", harmless("the consumer ignores a second message")},
    {"UPDATE refunds SET attempt", "attempt = $2",
     harmless("a number is skipped, and any new key waits for a look-up")},
    {"UPDATE refunds SET attempt", "status = 'OWED'",
     harmless("a refund that is no longer owed is only looked at again")},
    {"UPDATE refunds SET status = 'SENT'", "status = 'OWED'",
     harmless("a finished refund is only looked at again")},
    {"UPDATE refunds SET status = 'PAID'", "status = 'SENT'",
     harmless("a refund is marked failed only after the alert has gone")},
    {"delayed_release.hpp", "", harmless("the owner and key, or the deadline, are enough alone")},
    {"confirm_by_seat.hpp", "status = 'HELD'", harmless("the booking's row refuses a second sale")},
    {release, "status = 'HELD'",
     harmless("a sold booking's row refuses the release, which is rolled back")},
    {release, "`id = $1`", harmless("a release frees all of its booking's seats")},
    {restock, "status = 'SOLD'", harmless("a freed seat has no owner to match")},
    {restock, "hold_key", harmless("the ticket's row refuses a second void, which is rolled back")},
    {sweep, "`id = $1`", harmless("it frees other expired seats at once")},
    {"reclaim_late_payment.hpp", "`status = 'HELD'`",
     harmless("the unique index refuses a second ticket for a sold seat")},
    {"UPDATE refunds SET attempt", "`id = $1`", harmless("any new key waits for a look-up")},
    {"UPDATE places SET state = CASE", "lease_ends",
     harmless("a lapsed place counts towards the cap until it is deleted")},
    {"seat_rows.cpp", "status <> 'SOLD'", harmless("the row was found free under FOR UPDATE")},
    {"unique_index_fence.hpp", "UNIQUE",
     harmless("it is the last fence; read-then-write sells twice only without it")},
};

}  // namespace

std::optional<Excuse> excuse_for(const Mutant& mutant) {
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) {
    return (mutant.place + mutant.statement).find(rule.place) != std::string::npos &&
           mutant.what.find(rule.what) != std::string::npos;
  });
  return found == rules.end() ? std::nullopt : std::optional(found->excuse);
}

}  // namespace lastseat::mutation
