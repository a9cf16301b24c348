#include "sim/scenarios/load.hpp"
#include "tests/traces/files.hpp"

namespace lastseat::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class ServiceSection : public testing::Test {
 protected:
  Scenario load(const std::string& toml, const char* name = "shop.toml") {
    return load_scenario(folder.write(name, toml));
  }

  traces::ScratchFolder folder;
};

TEST_F(ServiceSection, EachKeyReachesItsMemberAndTheSaleIsSmall) {
  const Scenario scenario = load(R"([service]
    command = "serve"
    setup = "migrate"
    uses = ["redis"]
    workers = "work"
    env = { A = "b", N = 3, ON = true }
    ready = "/up")");
  const Scenario::Service& service = scenario.service.value();
  EXPECT_EQ(service.command + service.setup + service.ready, "servemigrate/up");
  EXPECT_TRUE(service.redis && !service.postgresql);
  EXPECT_THAT(service.workers, ElementsAre("work"));
  EXPECT_THAT(service.env, ElementsAre(Pair("A", "b"), Pair("N", "3"), Pair("ON", "true")));
  EXPECT_EQ(service.folder, folder.path());
  EXPECT_EQ(scenario.buyers.count, 4U);
  EXPECT_EQ(scenario.cluster.instances, 2U);
}

TEST_F(ServiceSection, AFileKeepsItsBasesKeysAndItsOwnSizes) {
  load("service = { command = 'serve', env = { A = 'a' } }", "base.toml");
  const Scenario scenario = load("base = 'base.toml'\nservice.env.B = 'b'\nbuyers.count = 8");
  EXPECT_EQ(scenario.service.value().env.size(), 2U);
  EXPECT_EQ(scenario.buyers.count, 8U);
  EXPECT_EQ(scenario.cluster.instances, 1U);
}

TEST_F(ServiceSection, WhatATraceStoresNamesTheFileAndHoldsNoCommandOrVariable) {
  const std::string stored = to_toml(load("service = { command = 'serve', env.KEY = 'hush' }"));
  EXPECT_THAT(stored, HasSubstr("shop.toml"));
  EXPECT_THAT(stored, Not(testing::AnyOf(HasSubstr("serve"), HasSubstr("hush"))));
}

TEST_F(ServiceSection, AMistakeIsNamedWithItsLine) {
  const std::map<std::string, std::string> mistakes = {
      {"setup = 'x'", "[service] needs a command"},
      {"command = ['node', 'a']", "shop.toml:2: service.command takes text"},
      {"comand = 'x'", R"(did you mean "command"?)"},
      {"uses = ['mysql']", R"(not "mysql")"},
      {"env = 'A=b'", "service.env is a table"},
      {"env = { 'A=' = 'b' }", "cannot name an environment variable"},
      {"ready = 'healthz'", "service.ready is a path"}};
  for (const auto& [line, cause] : mistakes) {
    const std::string toml = "[service]\n" + line;
    EXPECT_THAT(traces::refusal_of([&] { load(toml); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace lastseat::sim
