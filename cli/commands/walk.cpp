#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/live_options.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/terminal.hpp"
#include "sim/external/external_target.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/targets.hpp"

namespace lastseat::cli {
namespace {

ExitCode walk_one_buyer(const Arguments& arguments) {
  const sim::RunOptions options{.narrate = print};
  if (arguments.has("URL")) {
    sim::ExternalTarget(live_scenario_from(arguments, arguments.text("SCENARIO")),
                        external_options_from(arguments))
        .walk(options);
  } else {
    const sim::Scenario scenario = scenario_from(arguments);
    if (!scenario.service)
      throw traces::BadInput("walk needs a scenario with a [service], or a running service's URL");
    sim::make_target(scenario)->walk(options);
  }
  print(fmt::format("\nEvery step worked. Next: {}\n", arguments.has("URL")
                                                           ? "lastseat drive URL --scenario FILE"
                                                           : command_line("run", arguments, {})));
  return ExitCode::holds;
}

}  // namespace

Command walk_command() {
  return {"walk",
          "Take one buyer through a shop's routes, and print each step",
          {{"SCENARIO", "", "The file that describes the shop", Option::Count::required},
           {"URL", "", "The running shop; without it, the scenario's [service] is started"},
           set_option,
           port_option,
           host_option,
           webhook_secret_option,
           allow_remote_option},
          R"(  lastseat walk shop.toml
  lastseat walk shop.toml http://localhost:3000)",
          walk_one_buyer};
}

}  // namespace lastseat::cli
