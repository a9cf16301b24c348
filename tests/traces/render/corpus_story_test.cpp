#include <algorithm>
#include <filesystem>

#include <gmock/gmock.h>

#include "traces/story.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::traces {
namespace {

std::string story_in_corpus(const std::string& name) {
  return tell_story(read_trace("traces/corpus/" + name + ".trace"), {.path = name});
}

TEST(CorpusStories, EachLeavesRoomOnAScreenOfTwentyFiveLinesAndPointsAtTheCode) {
  int stories = 0;
  for (const auto& file : std::filesystem::directory_iterator("traces/corpus")) {
    if (file.path().extension() != ".trace") continue;
    const std::string story = story_in_corpus(file.path().stem().string());
    EXPECT_LE(std::ranges::count(story, '\n'), 22) << story;
    EXPECT_THAT(story, testing::HasSubstr("  impl/")) << story;
    ++stories;
  }
  EXPECT_GT(stories, 20);
}

TEST(CorpusStories, EachShowsTheStepThatExplainsItsFlaw) {
  for (const auto& [name, step] : std::vector<std::pair<std::string, std::string>>{
           {"read-then-write",
            "reads seats: status AVAILABLE.*reads seats: status AVAILABLE.*updates seats A"},
           {"row-count-ignored", "runs UPDATE on seats, which changes no row"},
           {"redis-unfenced", "FAULT.*takes a lock: [^;]*; the key had expired"},
           {"late-payment-confirms", "webhook, updates seats A.*confirm_any_payment"},
           {"late-payment-ignored", "sends buyer .'s \"paid\" webhook.*reads bookings"},
           {"claim-then-work", "inserts handled_events.*FAULT crash"},
           {"redis-setnx-then-expire", "takes a lock.*FAULT"},
           {"publish-before-commit", "publishes.*gets a message.*no row"},
           {"room-forgets", "deletes places.*forgetful_room"},
           {"counter-read-then-write", "available 0 -> -1"}}) {
    EXPECT_THAT(story_in_corpus(name), testing::ContainsRegex(step));
  }
}

}  // namespace
}  // namespace lastseat::traces
