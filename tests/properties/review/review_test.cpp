#include "properties/review/review.hpp"

#include "properties/review/wording.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/traces/files.hpp"

namespace lastseat::properties {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

std::vector<Candidate> candidate(const std::string& name) {
  return {{sim::load_scenario(name), name}};
}

Review review_of(const std::vector<Candidate>& candidates, std::uint64_t seeds) {
  Review review{"lastseat review", seeds};
  for (const Candidate& each : candidates) review.rows.push_back({each});
  return review;
}

// A row that exercised no-double-sale and no-double-hold in 1,000 seeds.
Review swept_review() {
  Review review = review_of(candidate("default"), 1000);
  review.rows[0].swept = {
      .runs = 1000, .coverage = {.exercised = {{"no-double-sale", 900}, {"no-double-hold", 999}}}};
  return review;
}

TEST(Review, EveryCoreDesignIsABuiltIn) {
  EXPECT_THAT(core_designs(), testing::IsSubsetOf(sim::builtin_scenarios()));
}

TEST(Review, OnlyWhatASearchExercisedIsProved) {
  Review review = swept_review();
  sim::Scenario sale = review.rows[0].candidate.scenario;
  sale.check.max_faults = 0;
  review.rows[0].proofs = {{sale, 77, {.exercised = {{"no-double-sale", 70}}}}};
  EXPECT_EQ(review.rows[0].grade("no-double-sale"), Grade::proved);
  EXPECT_EQ(review.rows[0].grade("no-double-hold"), Grade::unbroken);
  EXPECT_EQ(review.rows[0].grade("fair-queue"), Grade::not_exercised);
  EXPECT_THAT(
      to_markdown(review),
      HasSubstr(
          "| bounds: 2 buyers, 1 seat, 0 faults, 1 detour | proved | not broken in 999 seeds |"));
  EXPECT_THAT(to_markdown(review), HasSubstr("lastseat check default --set check.max_faults=0"));
}

TEST(Review, DeterminismIsClaimedOnlyForTheSeedsThatWereRunTwice) {
  Review review = swept_review();
  review.rows[0].swept.coverage.exercised["deterministic"] = 14;
  EXPECT_THAT(to_markdown(review), HasSubstr("| not broken in 14 seeds |"));
  EXPECT_THAT(to_html(review), HasSubstr("not broken<small>in 14</small>"));
}

TEST(Review, ASweepThatSoldNothingPassesNothing) {
  Review review = swept_review();
  review.rows[0].doubt = "nothing was sold";
  EXPECT_EQ(review.rows[0].grade("no-double-hold"), Grade::not_exercised);
  EXPECT_THAT(to_html(review), HasSubstr("nothing is known of 1"));
}

TEST(Review, AnInterruptedReviewClaimsNothing) {
  Review review = review_of(candidate("default"), 1000);
  conduct(review, {.on_progress = [](const ReviewRow&, std::string_view) { return false; }});
  EXPECT_EQ(review.rows[0].grade("no-double-sale"), Grade::unreviewed);
  EXPECT_THAT(to_markdown(review), HasSubstr("| not reviewed |"));
}

TEST(Review, SeveralVariationsMultiplyAndKeepEachDesignsBaseline) {
  std::vector<Candidate> designs = {candidate("default")[0], candidate("redis")[0]};
  designs = vary(vary(designs, "sale.seats=1,2"), R"(faults.enabled=["crash","pause"],none)");
  ASSERT_EQ(designs.size(), 8U);
  EXPECT_EQ(designs[3].baseline, 0U);
  EXPECT_EQ(designs[7].baseline, 4U);
  EXPECT_EQ(designs[7].arguments, "redis --set sale.seats=2 --set faults.enabled=none");
  EXPECT_EQ(designs[6].scenario.faults.enabled.count(), 2U);
  for (const char* bad : {"sale.seats", "sale.seats=1", "sale.seats=1,", "sale.sets=1,2"}) {
    EXPECT_THAT(traces::refusal_of([&] { vary(designs, bad); }), testing::StartsWith("--vary: "))
        << bad;
  }
}

TEST(Review, DroppingTheIndexIsMarkedAndLinkedToItsStory) {
  std::vector<Candidate> racy = candidate("read-then-write");
  racy[0].scenario.buyers.count = 3;
  racy[0].scenario.sale.seats = 1;
  racy[0].scenario.check = {.max_faults = 0, .detours = 0};
  Review review = review_of(vary(racy, "design.fence=unique-index,none"), 20);
  conduct(review, {.jobs = 1});

  EXPECT_EQ(review.rows[0].grade("no-double-sale"), Grade::proved);
  EXPECT_EQ(review.rows[1].grade("no-double-sale"), Grade::violated);
  EXPECT_TRUE(review.differs(review.rows[1], "no-double-sale"));
  EXPECT_FALSE(review.differs(review.rows[1], "no-double-hold"));
  const std::string markdown = to_markdown(review);
  EXPECT_THAT(markdown, HasSubstr("**[violated](#design-2-story-"));
  EXPECT_THAT(markdown, HasSubstr("VIOLATED no-double-sale: A1 was sold to buyer"));
  EXPECT_THAT(markdown, HasSubstr("lastseat run read-then-write --set design.fence=none --property "
                                  "no-double-sale --seed "));
}

// With a search that is quick, and finds little by itself.
Review quick_review(const std::string& name, std::uint64_t seeds,
                    const std::vector<std::string>& settings = {}) {
  std::vector<Candidate> design = candidate(name);
  design[0].scenario.check = {.max_faults = 0, .detours = 0};
  for (const std::string& setting : settings) sim::set_key(design[0].scenario, setting);
  Review review = review_of(design, seeds);
  conduct(review, {.jobs = 1});
  return review;
}

TEST(Review, WhatItsSeedsBrokeIsViolatedAndHasAStoryOfItsOwn) {
  const Review review = quick_review("redis-unfenced", 300);
  const ReviewRow& row = review.rows[0];
  const SweepResult swept =
      sweep(row.candidate.scenario, {.seeds = {.count = 300}, .jobs = 1, .keep_going = true});
  EXPECT_EQ(row.findings.size(), swept.failures.size());
  EXPECT_GT(swept.failures.size(), 1U);
  for (const FailingSeed& failing : swept.failures) {
    const std::string& property = failing.failure.property;
    ASSERT_EQ(row.grade(property), Grade::violated) << property;
    EXPECT_THAT(story_of(row, *row.finding(property)), testing::StartsWith("VIOLATED " + property));
  }
}

TEST(Review, OneSeatProvesNeitherALimitNorAnOrderOfLocks) {
  const Review limit =
      quick_review("limit-unlocked", 10, {"buyers.orders=1", "buyers.max_group=1"});
  ASSERT_FALSE(limit.rows[0].proofs.empty());
  EXPECT_NE(limit.rows[0].grade("buyer-limit"), Grade::proved);
  const Review sound = quick_review("default", 10, {"buyers.max_group=1"});
  EXPECT_EQ(sound.rows[0].grade("no-double-sale"), Grade::proved);
  EXPECT_NE(sound.rows[0].grade("no-deadlock"), Grade::proved);
  EXPECT_THAT(to_markdown(sound), testing::ContainsRegex("Judged in it: no-double-sale .*cases"));
}

TEST(Review, WhatOneSeatCannotTestIsSearchedInWiderSales) {
  const Review sound = quick_review("default", 10);
  EXPECT_EQ(sound.rows[0].grade("buyer-limit"), Grade::proved);
  EXPECT_EQ(sound.rows[0].grade("no-deadlock"), Grade::proved);
  EXPECT_THAT(to_html(sound), HasSubstr("Proved within 2 buyers, 2 seats in groups, 0 faults"));
  EXPECT_THAT(to_markdown(sound), testing::ContainsRegex("lastseat check default .*sale.limit=1"));
  // One seed is too few to find either, so the searches must.
  EXPECT_EQ(quick_review("default", 1, {"design.limit=unlocked"}).rows[0].grade("buyer-limit"),
            Grade::violated);
  EXPECT_EQ(quick_review("default", 1, {"design.groups=unordered"}).rows[0].grade("no-deadlock"),
            Grade::violated);
}

TEST(Review, NothingIsProvedOfADesignWhosePartTheSearchNeverRan) {
  const Review review = quick_review("default", 40, {"design.cancellation=in-memory"});
  EXPECT_TRUE(review.rows[0].proofs.empty());
  EXPECT_EQ(review.rows[0].grade("no-double-sale"), Grade::unbroken);
  EXPECT_THAT(to_markdown(review),
              HasSubstr("in the search design.cancellation=in-memory never ran"));
}

TEST(Review, NothingPassesForADesignWhosePartNoSeedRan) {
  const Review review =
      quick_review("default", 10, {"design.cancellation=in-memory", "sale.cancelled=false"});
  EXPECT_EQ(review.rows[0].grade("no-double-sale"), Grade::not_exercised);
  EXPECT_THAT(to_html(review), HasSubstr("design.cancellation=in-memory never ran"));
}

TEST(Review, AScenariosTextStaysText) {
  Review review = swept_review();
  Candidate& hostile = review.rows[0].candidate;
  hostile.scenario.name = hostile.scenario.summary = "<img src=x> | [a](b)\n# c";
  hostile.arguments = "\n```\n";
  EXPECT_THAT(to_html(review), Not(HasSubstr("<img")));
  const std::string markdown = to_markdown(review);
  EXPECT_THAT(markdown, HasSubstr(R"(| [\<img src=x\> \| \[a\](b)\\n\#)"));
  EXPECT_THAT(markdown, HasSubstr("``````sh\n"));
}

}  // namespace
}  // namespace lastseat::properties
