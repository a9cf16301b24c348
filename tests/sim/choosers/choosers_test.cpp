#include <algorithm>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "sim/choosers/random_chooser.hpp"
#include "sim/choosers/recording_chooser.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "sim/choosers/variation_chooser.hpp"

namespace lastseat::sim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::Lt;

constexpr Topic crash{Nature::fault, "crash"};
constexpr Topic freeze{Nature::fault, "pause"};
constexpr Topic latency{Nature::timing, "latency"};
constexpr Topic order{Nature::order, "order"};

Question question(const Topic& topic, std::uint64_t index, std::uint32_t options = 4) {
  return {Name{topic.hash}[index], topic, options, 200};
}

// How many of 200 questions get an answer other than zero.
int accidents(Chooser& chooser, const Topic& topic) {
  int count = 0;
  for (int i = 0; i < 200; ++i) count += chooser.choose(question(topic, i)) != 0 ? 1 : 0;
  return count;
}

TEST(RandomChooser, AnswersDoNotDependOnTheOrderOfQuestions) {
  RandomChooser forwards(7);
  RandomChooser backwards(7);
  std::vector<std::uint32_t> one(100);
  std::vector<std::uint32_t> other(100);
  for (int i = 0; i < 100; ++i) one[i] = forwards.choose(question(order, i));
  for (int i = 99; i >= 0; --i) other[i] = backwards.choose(question(order, i));
  EXPECT_EQ(one, other);
  EXPECT_THAT(std::set(one.begin(), one.end()), ElementsAre(0, 1, 2, 3));
}

TEST(RandomChooser, AQuestionWithOneOptionGetsZero) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_EQ(RandomChooser(seed).choose({Name{seed}, latency, 1, 1000}), 0);
  }
}

TEST(RandomChooser, SeedsHaveNoFaultsOneKindOrSeveral) {
  std::vector<int> seeds_with_kinds(3);
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    RandomChooser chooser(seed);
    ++seeds_with_kinds[std::min(accidents(chooser, crash), 1) +
                       std::min(accidents(chooser, freeze), 1)];
  }
  EXPECT_THAT(seeds_with_kinds, testing::Each(AllOf(Gt(40), Lt(280))));
}

TEST(RandomChooser, SomeSeedsGiveEachTaskOnePaceUntilItDropsToTheSlowest) {
  int by_priority = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    RandomChooser chooser(seed);
    bool as_described = true;
    std::set<std::uint32_t> paces;
    for (std::uint64_t task = 1; task <= 10; ++task) {
      std::vector<std::uint32_t> answers(300);
      for (int call = 0; call < 300; ++call)
        answers[call] = chooser.choose({Name{task}[call], latency, 8, 350, task});
      answers.erase(std::unique(answers.begin(), answers.end()), answers.end());
      as_described &= answers.size() <= 2 && answers.back() == 7;
      paces.insert(answers.front());
    }
    by_priority += as_described && paces.size() > 1 ? 1 : 0;
  }
  EXPECT_THAT(by_priority, AllOf(Gt(10), Lt(45)));
}

TEST(ReplayChooser, RepeatsWhatWasRecordedAndIsDullOtherwise) {
  RandomChooser random(3);
  RecordingChooser recorder(random);
  for (int i = 0; i < 50; ++i) recorder.choose(question(order, i));
  const std::vector<traces::Choice> choices = recorder.take_choices();
  EXPECT_EQ(std::ranges::count(choices, 0U, &traces::Choice::value), 0);

  ReplayChooser replay(choices);
  for (int i = 0; i < 50; ++i) {
    EXPECT_EQ(replay.choose(question(order, i)), random.choose(question(order, i)));
  }
  EXPECT_EQ(accidents(replay, crash), 0);
}

TEST(ReplayChooser, AnAnswerThatIsNoLongerAnOptionBecomesZero) {
  const std::vector<traces::Choice> choices = {{question(latency, 1).name.hash, 3}};
  ReplayChooser replay(choices);
  EXPECT_EQ(replay.choose(question(latency, 1, 4)), 3);
  EXPECT_EQ(replay.choose(question(latency, 1, 3)), 0);
}

class VariationChooserTest : public testing::Test {
 protected:
  std::vector<traces::Choice> one_crash = {
      {question(crash, 5).name.hash, 2, Nature::fault, "crash"}};
};

TEST_F(VariationChooserTest, RetimingKeepsTheRecordedFaultAndAddsNone) {
  VariationChooser chooser(one_crash, {.timing = 1000}, 1);
  EXPECT_EQ(chooser.choose(question(crash, 5)), 2);
  EXPECT_EQ(accidents(chooser, crash), 1);
  EXPECT_GT(accidents(chooser, order), 100);
}

TEST_F(VariationChooserTest, TriesTheRecordedKindOfFaultElsewhereUpToALimit) {
  VariationChooser chooser(one_crash, {.like_faults = true, .max_faults = 7}, 1);
  EXPECT_EQ(accidents(chooser, freeze), 0);
  EXPECT_EQ(accidents(chooser, crash), 7);
}

}  // namespace
}  // namespace lastseat::sim
