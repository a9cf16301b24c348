#include <filesystem>

#include <gtest/gtest.h>

#include "properties/sweep/replay.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::properties {
namespace {

TEST(Corpus, EachFlawedScenarioHasATraceThatReplaysExactlyAndPassesWithItsMend) {
  int flawed = 0;
  for (const std::string& name : sim::builtin_scenarios()) {
    const sim::Scenario builtin = sim::load_scenario(name);
    if (builtin.expect.empty()) continue;
    ++flawed;
    SCOPED_TRACE(name + ": if the change was meant, run ./dev corpus");
    const std::string path = "traces/corpus/" + name + ".trace";
    const traces::Trace recording = traces::read_trace(path);
    sim::Scenario scenario = scenario_of(recording, path);

    const Replay again = replay(recording, scenario);
    EXPECT_FALSE(again.divergence)
        << "step " << again.divergence->step << ": " << again.divergence->actual;
    EXPECT_EQ(again.run.digest, recording.digest);
    EXPECT_EQ(again.run.failure.value_or(traces::Failure()).property, builtin.expect.front());

    for (const std::string& setting : builtin.mend) sim::set_key(scenario, setting);
    EXPECT_TRUE(replay(recording, scenario, {builtin.expect}).failures.empty());
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator("traces/corpus")), flawed);
}

}  // namespace
}  // namespace lastseat::properties
