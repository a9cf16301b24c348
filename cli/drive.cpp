#include "sim/live/drive.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/live_options.hpp"
#include "cli/results/formats.hpp"
#include "cli/results/report.hpp"
#include "impl/live/net/http_server.hpp"
#include "impl/live/wire/secrets.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/history/history.hpp"
#include "traces/text.hpp"

namespace lastseat::cli {
namespace {

// Keeps the history, and ends the sale at the first violation.
struct Witness final : traces::EventSink {
  Witness(const traces::Terms& terms, const std::vector<std::string>& judged)
      : judge(terms, judged, properties::Judge::Stop::at_first_failure) {}

  bool observe(const traces::Event& event) override {
    events.push_back(event);
    return judge.observe(event);
  }

  bool drained() const { return !events.empty() && events.back().kind == traces::Kind::drained; }

  properties::Judge judge;
  std::vector<traces::Event> events;
};

// In real time a hold must be short, and one sale must do the work of many seeds.
sim::Scenario live_scenario_from(const Arguments& arguments) {
  sim::Scenario scenario = sim::load_scenario(arguments.text("--scenario").value_or("default"));
  for (const char* key : {"sale.hold_for=3s", "sale.room_lease=5s", "sale.map_lag=1s"})
    sim::set_key(scenario, key);
  if (!arguments.has("--scenario")) {
    for (const char* key : {"sale.seats=60", "buyers.count=150"}) sim::set_key(scenario, key);
  }
  for (const std::string& assignment : arguments.all("--set")) {
    if (!assignment.starts_with("sale.") && !assignment.starts_with("buyers.")) {
      throw traces::BadInput("--set", 0, "drive obeys only the keys of [sale] and [buyers]");
    }
    sim::set_key(scenario, assignment);
  }
  if (scenario.sale.second_event) {
    throw traces::BadInput("drive puts one event on sale, so sale.second_event must be false");
  }
  scenario.faults.enabled = provider_faults_from(arguments, scenario.faults.enabled);
  return scenario;
}

// Returns those that cannot be judged from outside.
std::vector<std::string> choose_properties(const Arguments& arguments,
                                           std::vector<std::string>& judged) {
  const std::vector<std::string> named = properties_from(arguments);
  judged = properties::properties_judged(named);
  std::vector<std::string> hidden;
  for (const properties::PropertyInfo& property : properties::all_properties()) {
    if (property.from_outside || std::erase(judged, property.name) == 0) continue;
    if (!named.empty())
      throw traces::BadInput(property.name + " can be judged only inside the simulation");
    hidden.push_back(property.name);
  }
  return hidden;
}

sim::DriveOptions drive_options_from(const Arguments& arguments) {
  sim::DriveOptions options{
      .admin_token = impl::live::from_environment(impl::live::admin_token_variable),
      .expect_outages = arguments.has("--expect-outages")};
  for (const std::string& url : arguments.all("URL"))
    options.instances.push_back(url_from(url, "URL", arguments));
  options.provider = provider_options_from(arguments, true);
  if (options.provider.port == 0)
    throw traces::BadInput("--port", 0, "the service must know the port, so it cannot be 0");
  return options;
}

impl::Instant drive_with_progress(const sim::Scenario& scenario, sim::DriveOptions options,
                                  Witness& witness) {
  Progress progress;
  options.on_progress = [&](std::string_view phase) {
    progress.update([&] {
      return fmt::format("{}: {}", phase, traces::count_of(witness.events.size(), "event"));
    });
    return !interrupted();
  };
  catch_interrupts();
  try {
    return sim::drive(scenario, options, witness);
  } catch (const impl::live::CannotListen& refused) {
    throw traces::BadInput(
        fmt::format("{}; drive runs a provider of its own, on --port", refused.what()));
  }
}

void judge_sale(const sim::Scenario& scenario, const Witness& witness,
                properties::Outcome& outcome) {
  const traces::Terms terms = terms_of(scenario);
  witness.judge.add_coverage_to(outcome.coverage);
  for (const traces::Failure& failure : witness.judge.failures()) {
    if (outcome.findings.empty()) {
      const traces::Trace trace{.scenario_name = "a live sale",
                                .terms = terms,
                                .failure = failure,
                                .events = witness.events};
      outcome.findings.push_back({.failure = failure, .trace = trace});
    } else {
      outcome.findings.front().also.push_back(failure);
    }
  }
  outcome.unfinished = !witness.drained();
  outcome.doubt = outcome.unfinished
                      ? "the sale was cut short"
                      : properties::doubt_about(outcome.coverage, outcome.judged, terms.buyers_pay);
}

ExitCode drive_service(const Arguments& arguments) {
  const sim::DriveOptions options = drive_options_from(arguments);
  const sim::Scenario scenario = live_scenario_from(arguments);
  Report report{.command = "drive",
                .scenario = options.instances.front().text(),
                .folder = out_folder_from(arguments)};
  const std::vector<std::string> hidden = choose_properties(arguments, report.outcome.judged);
  announce(report, arguments);

  Witness witness(terms_of(scenario), report.outcome.judged);
  const impl::Instant opening = drive_with_progress(scenario, options, witness);
  const std::string history =
      (report.folder / fmt::format("drive.{}.jsonl", options.provider.seed)).string();
  traces::write_file_atomically(history,
                                traces::to_json_lines(terms_of(scenario), witness.events, opening));

  judge_sale(scenario, witness, report.outcome);
  const properties::Coverage& coverage = report.outcome.coverage;
  report.covered = fmt::format(
      "one live sale to {}, with {} and {}", traces::count_of(scenario.buyers.count, "buyer"),
      traces::count_of(coverage.holds, "hold"), traces::count_of(coverage.tickets, "ticket"));
  std::vector<std::string> unseen = hidden;
  if (!unseen.empty()) unseen.front().insert(0, "from outside: ");
  report.notes =
      note("not judged", unseen) + coverage_notes(coverage) + note("history", {{history}}) +
      note("replay",
           {{"a live run cannot replay exactly; `lastseat audit` judges its history again"}});
  add_coverage(report.details, coverage);
  report.details["seed"] = options.provider.seed;
  report.details["history"] = traces::printable(history);
  boost::json::object& lacks = report.details["not_judged"].emplace_object();
  for (const std::string& property : hidden) lacks[property] = "the simulation";
  return deliver(report, arguments);
}

}  // namespace

Command drive_command() {
  return {"drive",
          "Run buyers and the provider against a live service in any language",
          {{"URL", "", "The service, or each of its instances", Option::Count::at_least_one},
           {"--scenario", "SCENARIO", "Takes [sale], [buyers] and the faults from it"},
           set_option,
           {"--faults", "none|all|A,B", "Which of the provider's faults may fire; all by default"},
           live_seed_option,
           port_option,
           host_option,
           webhook_secret_option,
           {"--expect-outages", "", "You will kill parts of the service, so excuse a 5xx"},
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
