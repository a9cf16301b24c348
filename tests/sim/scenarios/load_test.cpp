#include "sim/scenarios/load.hpp"

#include "sim/scenarios/keys.hpp"
#include "tests/traces/files.hpp"

namespace lastseat::sim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using traces::refusal_of;
using traces::ScratchFolder;

Scenario parsed(std::string_view toml) { return parse_scenario(toml, "sale", "sale.toml"); }

std::string refusal_of_toml(const std::string& toml) {
  return refusal_of([&] { parsed(toml); });
}

TEST(Scenarios, AnEmptyFileIsTheDefaultScenario) {
  EXPECT_THAT(differences(parsed(""), load_scenario("default")), IsEmpty());
  EXPECT_EQ(builtin_scenarios().front(), "default");
}

TEST(Scenarios, EachTypeOfKeyReachesItsMember) {
  const Scenario scenario = parsed(R"(
    design.hold = "redis"
    sale = { stock = "counted", hold_for = "1m30s", cancelled = true }
    [buyers]
    count = 3_000_000
    [faults]
    enabled = ["crash", "pause"])");
  EXPECT_EQ(std::get<std::string>(scenario.design.at("hold")), "redis");
  EXPECT_EQ(scenario.sale.stock, Scenario::Sale::Stock::counted);
  EXPECT_EQ(scenario.sale.hold_for, 90s);
  EXPECT_TRUE(scenario.sale.cancelled);
  EXPECT_EQ(scenario.buyers.count, 3'000'000U);
  EXPECT_EQ(scenario.faults.enabled, parse_faults("pause, crash"));
  EXPECT_EQ(scenario.faults.enabled.count(), 2U);
}

TEST(Scenarios, EveryBuiltInIsReadBackFromItsTomlAndFromItsDifferences) {
  for (const std::string& name : builtin_scenarios()) {
    const Scenario scenario = load_scenario(name);
    EXPECT_EQ(to_toml(parsed(to_toml(scenario, TomlStyle::explained))), to_toml(scenario)) << name;
    Scenario rebuilt;
    for (const std::string& assignment : differences(scenario, {})) set_key(rebuilt, assignment);
    EXPECT_THAT(differences(rebuilt, scenario), IsEmpty()) << name;
  }
}

TEST(Scenarios, AnySummarySurvivesBeingWrittenAndStaysOffTheTerminal) {
  const Scenario scenario{.summary = "a \"b\" \\ \n \x1b[2J \u00e9"};
  EXPECT_EQ(parsed(to_toml(scenario)).summary, scenario.summary);
  EXPECT_EQ(to_toml(scenario).find('\x1b'), std::string::npos);
}

TEST(Scenarios, AFileOverridesItsBaseAndInheritsNoExpectation) {
  const ScratchFolder folder;
  folder.write("common/big.toml", "base = \"late-payment-confirms\"\n[sale]\nseats = 9\nprice = 7");
  const Scenario scenario =
      load_scenario(folder.write("mine.toml", "base = \"common/big.toml\"\nsale.seats = 2"));
  EXPECT_EQ(scenario.name, "mine");
  EXPECT_THAT(differences(scenario, load_scenario("late-payment-confirms")),
              ElementsAre("sale.seats=2", "sale.price=7"));
  EXPECT_THAT(scenario.expect, IsEmpty());
  EXPECT_THAT(scenario.mend, IsEmpty());
}

TEST(Scenarios, BasesMayNotFormACircle) {
  const ScratchFolder folder;
  folder.write("b.toml", "\nbase = \"./a.toml\"");
  const std::string first = folder.write("a.toml", "base = \"b.toml\"");
  EXPECT_THAT(refusal_of([&] { load_scenario(first); }),
              HasSubstr("b.toml:2: the bases form a circle"));
}

TEST(Scenarios, TheTextInATraceCannotReadFiles) {
  const ScratchFolder folder;
  EXPECT_THAT(refusal_of_toml("base = \"" + folder.write("a.toml", "") + "\""),
              HasSubstr("unknown scenario"));
}

TEST(Scenarios, AByteOrderMarkAndCrlfChangeNothing) {
  const ScratchFolder folder;
  EXPECT_EQ(
      load_scenario(folder.write("a.toml", "\xef\xbb\xbf[sale]\r\nseats = 2 # two\r\n")).sale.seats,
      2U);
}

TEST(Scenarios, AMistakeIsNamedWithItsLineItsCauseAndItsCure) {
  EXPECT_EQ(refusal_of_toml("[sale]\nhold_time = \"5m\""),
            R"(sale.toml:2: unknown key "hold_time" in [sale]; did you mean "hold_for"?)");
  for (const auto& [toml, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\n[buyer]", R"(did you mean "buyers"?)"},
           {"\ncount = 3", "it belongs in [buyers]"},
           {"[sale]\nbase = \"redis\"", "at the top of a file"},
           {"\n[[sale]]", "write [sale]"},
           {"[buyers]\ncount = -1", "from 1 to 5,000,000, not -1"},
           {"[buyers]\ncount = 99999999999", "from 1 to 5,000,000"},
           {"[buyers]\ncount = \"8\"", R"(not "8")"},
           {"[buyers]\ncount = 8.5", "not 8.5"},
           {"[sale]\nhold_for = \"10 minutes\"", R"(not "minutes"; write "10m")"},
           {"[sale]\nhold_for = \"90S\"", R"(not "S"; write "90s")"},
           {"[sale]\ncancelled = True", "write true, in small letters"},
           {"[sale]\nprice = 49.99", "not 49.99; a price is in cents"},
           {"[sale]\nhold_for = 600", "needs a unit"},
           {"[sale]\nhold_for = \"0s\"", R"(from "1s" to "24h")"},
           {"[sale]\nhold_for = 10m", R"(go in quotes, as in "10m")"},
           {"[sale]\nstock = \u201Cseats\u201D", "straight quotes"},
           {"[design]\nhold = \"rediss\"", R"(did you mean "redis"?)"},
           {"faults.enabled = [\"pause\",\n\"crush\"]", R"(did you mean "crash"?)"},
           {"\nbase = \"defualt\"", R"(did you mean "default"?)"},
           {"\nmend = [\"design.hold=none\"]", "unknown value"},
           {"\nschema_version = 2", "upgrade"},
           {"sale.seats = 1\nsale.seats = 2", "not valid TOML"},
           {"\n[=", "not valid TOML"},
           {"\n[[", "not valid TOML"},
           {"\na = [}", "not valid TOML"},
           {"\na = " + std::string(9999, '['), "not valid TOML"}}) {
    EXPECT_THAT(refusal_of_toml(toml), AllOf(StartsWith("sale.toml:2: "), HasSubstr(cause)));
  }
}

TEST(Scenarios, AbsurdSizeAndNestingAreRefused) {
  EXPECT_THAT(refusal_of_toml(std::string(70'000, '\n')), HasSubstr("limit of 65,536 bytes"));
  std::string deep = "a";
  for (int depth = 0; depth < 30'000; ++depth) deep += ".a";
  EXPECT_THAT(refusal_of_toml(deep + " = 1"), HasSubstr("nested too deeply"));
}

TEST(Scenarios, SetTakesTomlValuesAndBareWords) {
  Scenario scenario;
  for (const char* assignment : {"design.hold=redis", "sale.hold_for = 90s", "sale.seats=1_000",
                                 R"(faults.enabled=["crash"])", R"(sale.on_decline="release")"}) {
    set_key(scenario, assignment);
  }
  EXPECT_THAT(differences(scenario, {}),
              ElementsAre("design.hold=redis", "sale.seats=1000", "sale.hold_for=90s",
                          "sale.on_decline=release", "faults.enabled=crash"));
  for (const char* assignment :
       {"seats=2", "sale.seats", "sale.seats=", "sale.seats=010", "sale.seats=2#3",
        "sale.seats=2\nx=1", "faults.enabled=[crash]", "faults.enabled="}) {
    EXPECT_THAT(refusal_of([&] { set_key(scenario, assignment); }), StartsWith("--set: "))
        << assignment;
  }
}

TEST(Scenarios, DurationsAreExactAndNeedAUnit) {
  EXPECT_EQ(parse_duration("1.5s", "-t"), 1500ms);
  EXPECT_EQ(parse_duration("0.1h", "-t"), 6min);
  EXPECT_EQ(parse_duration("1h 30 min", "-t"), 90min);
  EXPECT_EQ(format_duration(90'000'001us), "90000001us");
  for (const char* text :
       {"", "10", "s", "-1s", "1.2.3s", "1M", "1d", "0.5us", "99999999999999999999h"}) {
    EXPECT_THAT(refusal_of([&] { parse_duration(text, "-t"); }), StartsWith("-t: ")) << text;
  }
}

TEST(Scenarios, TheManualNamesEveryKeyOutsideTheDesign) {
  const std::string manual = traces::read_text_file("docs/scenarios.md", 1 << 20);
  for (const ScenarioKey& key : scenario_keys()) {
    if (key.section == "design") continue;
    EXPECT_NE(manual.find("`" + key.path() + "`"), std::string::npos) << key.path();
  }
}

}  // namespace
}  // namespace lastseat::sim
