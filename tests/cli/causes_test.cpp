#include <map>
#include <regex>
#include <set>

#include <absl/strings/str_replace.h>

#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

// The steps that docs/designs.md gives as each flaw's cause. A dot matches across lines, and @
// stands for the rest of a line that names the flawed part.
const std::map<std::string, std::vector<std::string>> causes = {
    {"blind-release", {"in a job, updates seats A.: [^\n]*held_by buyer-. -> NULL@"}},
    {"cancel-in-memory", {"still has ticket|neither a ticket", "cancels the event.*FAULT crash"}},
    {"capture-first",
     {"capture payment@.*charges buyer", "expires|status HELD -> AVAILABLE|cancels"}},
    {"capture-forgotten",
     {"authorises.*gives buyer.*capture payment@.*FAULT provider-error|FAULT.*capture payment@"}},
    {"claim-then-work",
     {"inserts handled_events@.*INSERT on handled_events[^\n]*changes no row@", "FAULT crash"}},
    {"conflict-as-500", {"updates seats.*UPDATE on seats[^\n]*changes no row@.*gets 500"}},
    {"counter-key-ttl", {"PEXPIRE reserved:1 for@.*reserved:1 [^\n]*the key had expired"}},
    {"counter-read-then-write",
     {"reads counters 1: available 1[^\n]*misses step@.*available 0 -> -1[^\n]*harmful@"}},
    {"counter-redis-only", {"updates counters.*hold on [^\n]* expires.*available 0@.*is refused"}},
    {"double-click", {"create payment@.*create payment@", "charges buyer.*charges buyer"}},
    {"dual-write-cache-first",
     {"INCRBY reserved[^ ]* -1@.*reads counters 1: available [^\n]*misses step",
      "updates counters"}},
    {"dual-write-database-first",
     {"updates counters@.*reads counters[^\n]*available@.*is refused", "(INCRBY|GET) reserved@"}},
    {"failover-asynchronous", {"FAULT failover: the standby takes over, without the last commits"}},
    {"groups-one-statement", {"rows-locked-in-reverse@", "waits for a lock.*break a deadlock@"}},
    {"groups-piecemeal", {"commits@", "UPDATE on seats[^\n]*changes no row"}},
    {"groups-unordered", {"waits for a lock.*waits for a lock.*break a deadlock"}},
    {"instance-clock", {"FAULT clock-skew.*wrong-clock-read@"}},
    {"late-payment-confirms",
     {"holds A.*hold on [^\n]* expires|status HELD -> AVAILABLE",
      "charges buyer.*webhook, updates seats[^\n]*harmful@"}},
    {"late-payment-ignored",
     {"hold on [^\n]* expires|status HELD -> RELEASED", "charges buyer.*late-payment-dropped@"}},
    {"limit-unlocked",
     {"reads bookings: sum[^\n]*misses step@", "inserts bookings.*inserts bookings"}},
    {"map-decides", {"GET seat-map.*updates seats A.: held_by buyer-. -> buyer-.@"}},
    {"mark-then-publish",
     {"inserts handled_events@.*INSERT on handled_events[^\n]*changes no row@", "FAULT crash"}},
    {"payment-in-transaction", {"locks bookings@.*calls the provider@"}},
    {"pool-counts-unexpired",
     {"-> SOLD[^\n]*uncommitted|webhook, reads bookings[^\n]*HELD.*FAULT pause",
      "hold on [^\n]* expires.*updates counters@"}},
    {"pool-no-inline-refill", {"locks pool_units: no row@.*is refused"}},
    {"publish-before-commit",
     {"uncommitted@.*publishes@.*gets a message.*no row[^\n]*misses step@.*commits"}},
    {"read-then-write",
     {"reads seats A.: status AVAILABLE[^\n]*misses step@.*held_by buyer-. -> buyer-.@"}},
    {"read-then-write-fenced",
     {"reads seats A.: status AVAILABLE[^\n]*misses step@.*held_by buyer-. -> buyer-.@"}},
    {"redis-blind-release",
     {"takes a lock.*takes a lock.*deletes a key: DEL lock@", "had expired|FAULT redis-loss"}},
    {"redis-setnx-then-expire", {"with no expiry@.*FAULT.*but it is taken@.*is refused"}},
    {"redis-ttl", {"SET NX hold:@.*FAULT redis-loss"}},
    {"redis-ttl-fenced", {"SET NX hold:@.*FAULT redis-loss"}},
    {"redis-unfenced",
     {"takes a lock.*takes a lock.*misses step@.*harmful@", "had expired|FAULT redis-loss"}},
    {"refund-fresh-key", {"create refund, with the key t_.*FAULT.*create refund, with the key t_"}},
    {"replica-decides", {"FAULT replica-lag.*on the replica[^\n]*misses step@"}},
    {"replica-lookup", {"FAULT replica-lag.*on the replica: no row[^\n]*misses step@"}},
    {"return-races-webhook",
     {"returns to the shop|for buyer ., updates seats A.: status HELD -> SOLD", "\"paid\" webhook",
      "inserts tickets@"}},
    {"room-forgets", {"waits at place.*deletes places@.*waits at place"}},
    {"room-leaks-places", {"is admitted.*reads places: count.*waits at place"}},
    {"row-count-ignored", {"UPDATE on seats[^\n]*changes no row@.*holds A"}},
    {"serializable-no-retry", {"at SERIALIZABLE@.*cannot be serialized.*gets 503"}},
    {"stale-failure",
     {"gives buyer . ticket.*\"declined\" webhook.*SOLD -> (AVAILABLE|RELEASED)@"}},
    {"sweeper-only", {"hold on [^\n]* expires.*status HELD"}},
    {"synchronized-early-unlock",
     {"updates seats[^\n]*uncommitted@.*reads seats[^\n]*misses step@"}},
    {"synchronized-two-instances",
     {"reads seats A.: status AVAILABLE[^\n]*misses step@.*held_by buyer-. -> buyer-.@",
      "instance 1  for buyer", "instance 2  for buyer"}},
    {"webhook-not-idempotent", {"\"paid\" webhook", "inserts tickets@"}},
    {"write-skew",
     {"at REPEATABLE READ@", "reads bookings: sum[^\n]*misses step",
      "inserts bookings.*inserts bookings"}},
};

// These flawed parts only answer a question that sound code asks, and make no call of their own.
const std::set<std::string> silent_parts = {"failover-asynchronous", "groups-unordered",
                                            "refund-fresh-key", "room-leaks-places"};

std::ptrdiff_t steps_in(const std::string& story) {
  const std::regex step("\n[ 0-9]+  +[0-9]+:[0-9]{2}");
  return std::distance(std::sregex_iterator(story.begin(), story.end(), step), {});
}

class Causes : public Program, public testing::WithParamInterface<std::string> {};

TEST_P(Causes, AreInTheStoryOfThePlainCommandAndOfTwentyOtherStarts) {
  for (int start = 0; start <= 20; ++start) {
    const std::string seeds = start == 0 ? "" : " --first-seed " + std::to_string(start) + "0001";
    const std::string story = lastseat("run " + GetParam() + seeds + " --jobs 1").out;
    for (const std::string& cause : causes.at(GetParam())) {
      EXPECT_THAT(
          story, testing::ContainsRegex(absl::StrReplaceAll(cause, {{"@", "[^\n]*impl/flawed/"}})));
    }
    if (start == 0 && !silent_parts.contains(GetParam())) {
      EXPECT_THAT(story, testing::HasSubstr("  impl/flawed/"));
    }
    EXPECT_THAT(steps_in(story), testing::AllOf(testing::Gt(2), testing::Le(16))) << story;
  }
}

std::vector<std::string> flawed_designs() {
  std::vector<std::string> names;
  names.reserve(causes.size());
  for (const auto& [name, steps] : causes) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Flawed, Causes, testing::ValuesIn(flawed_designs()), [](const auto& info) {
  return absl::StrReplaceAll(info.param, {{"-", "_"}});
});

TEST_F(Program, EveryFlawedDesignHasItsCausesListed) {
  const boost::json::value list = lastseat("list --json").json();
  for (const boost::json::value& scenario : list.at("scenarios").as_array()) {
    const std::string name = text_at(scenario, "/name");
    EXPECT_EQ(causes.contains(name), !scenario.at("expect").as_array().empty()) << name;
  }
}

}  // namespace
}  // namespace lastseat::cli
