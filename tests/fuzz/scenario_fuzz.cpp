#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "sim/scenarios/load.hpp"

// The input is tried as a file and as a --set. Whatever is accepted must be written and read back.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lastseat;
  const std::string text(data, data + size);
  sim::Scenario scenario;
  try {
    sim::set_key(scenario, text);
  } catch (const traces::BadInput&) {
    try {
      scenario = sim::parse_scenario(traces::decode_text(text, "fuzz"), "fuzz", "fuzz");
    } catch (const traces::BadInput&) {
      return 0;
    }
  }
  const sim::Scenario again = sim::parse_scenario(sim::to_toml(scenario), "fuzz", "written");
  if (!sim::differences(scenario, again).empty() || again.summary != scenario.summary) std::abort();
  return 0;
}
