#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/live_options.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/results/formats.hpp"
#include "cli/results/sweep_report.hpp"
#include "properties/registry.hpp"
#include "properties/sweep/series.hpp"
#include "sim/external/external_target.hpp"
#include "traces/history/history.hpp"
#include "traces/support/output.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

// Takes those that the target cannot judge out of `judged`, and returns them.
std::vector<std::string> drop_unjudgeable(const sim::Target& target, const traces::Terms& terms,
                                          std::vector<std::string>& judged) {
  const auto reported = [&](traces::Kind kind) { return target.reports(kind); };
  std::vector<std::string> dropped;
  std::erase_if(judged, [&](const std::string& property) {
    if (properties::can_judge(property, terms, reported)) return false;
    dropped.push_back(property);
    return true;
  });
  return dropped;
}

ExitCode drive_service(const Arguments& arguments) {
  sim::ExternalOptions options = external_options_from(arguments);
  const sim::Scenario scenario = live_scenario_from(arguments, arguments.text("--scenario"));
  const std::vector<std::string> named = properties_from(arguments);
  Report report{.command = "drive",
                .scenario = options.instances.front().text(),
                .outcome = {.judged = properties::properties_judged(named)},
                .folder = out_folder_from(arguments)};
  announce(report, arguments);

  std::vector<std::string> histories;
  std::optional<Progress> progress(std::in_place);
  options.on_progress = [&](std::string_view activity) {
    progress->update([&] { return fmt::format("sale {}: {}", histories.size() + 1, activity); });
    return !interrupted();
  };
  catch_interrupts();
  sim::ExternalTarget target(scenario, options);
  target.plan();
  std::vector<std::string> judged = report.outcome.judged;
  const std::vector<std::string> unjudged = drop_unjudgeable(target, terms_of(scenario), judged);
  if (!named.empty() && !unjudged.empty())
    throw traces::BadInput(unjudged.front() + " can be judged only inside the simulation");

  const std::uint64_t seed = options.provider.seed;
  // The last sale has the plain name.
  const auto save_history = [&](const traces::Trace& sale, bool last) {
    const std::size_t number = histories.size() + 1;
    const std::string name =
        last ? fmt::format("drive.{}.jsonl", seed) : fmt::format("drive.{}.{}.jsonl", seed, number);
    traces::write_file_atomically(histories.emplace_back(report.folder / name),
                                  traces::to_json_lines(sale.terms, sale.events, target.opening()));
    report.notes += note(fmt::format("sale {}", number), {{target.sales()[number - 1].summary}});
  };
  report.outcome = properties::run_series(
      scenario, target, judged,
      {seed, target.sales().size(), arguments.has("--keep-going"), save_history});
  progress.reset();

  const properties::Coverage& coverage = report.outcome.coverage;
  report.covered = fmt::format(
      "{} to {}, with {} and {}", traces::count_of(histories.size(), "live sale"),
      traces::count_of(scenario.buyers.count, "buyer"), traces::count_of(coverage.holds, "hold"),
      traces::count_of(coverage.tickets, "ticket"));
  report.notes += coverage_notes(coverage) + note("history", histories) +
                  patience_note(scenario, report.outcome);
  describe_limits(report, target, unjudged);
  report.notes += note(
      "replay", {{"a live run cannot replay exactly; `lastseat audit` judges its history again"}});
  add_coverage(report.details, coverage);
  report.details["seed"] = seed;
  report.details["history"] = traces::printable(histories.back());
  boost::json::array& all = report.details["histories"].emplace_array();
  for (const std::string& history : histories) all.emplace_back(traces::printable(history));
  return deliver(report, arguments);
}

}  // namespace

Command drive_command() {
  return {"drive",
          "Run buyers and the provider against a live service in any language",
          {{"URL", "", "The service, or each of its instances", Option::Count::at_least_one},
           {"--scenario", "SCENARIO", "Takes [shop], [sale], [buyers] and the faults from it"},
           set_option,
           {"--faults", "none|all|A,B", "Which of the provider's faults may fire; all by default"},
           live_seed_option,
           port_option,
           host_option,
           webhook_secret_option,
           {"--expect-outages", "", "You will kill parts of the service, so excuse a 5xx"},
           {"--keep-going", "", "Finish every sale, and report each broken property once"},
           allow_remote_option,
           property_option,
           expect_option,
           {"--out", "DIR", "Where the history and result.json go; lastseat-out by default"},
           json_option,
           junit_option},
          R"(  export LASTSEAT_ADMIN_TOKEN=any STRIPE_WEBHOOK_SECRET=whsec_any
  lastseat-server --provider http://127.0.0.1:12111 &
  lastseat drive http://127.0.0.1:8080
  lastseat drive http://localhost:3000 http://localhost:3001 --faults duplicate-webhook --seed 2)",
          drive_service};
}

}  // namespace lastseat::cli
