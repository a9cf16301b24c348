#include "cli/commands/live_options.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "impl/wire/secrets.hpp"
#include "properties/sweep/seeds.hpp"
#include "sim/scenarios/description.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

void keep_to_loopback(const std::string& host, std::string_view flag, const Arguments& arguments) {
  if (impl::live::is_loopback_host(host) || arguments.has("--allow-remote")) return;
  throw traces::BadInput(
      fmt::format("{}: {} is not a loopback address; add --allow-remote if it is yours to test",
                  flag, traces::printable(host)));
}

}  // namespace

sim::ProviderOptions provider_options_from(const Arguments& arguments, bool sends_webhooks) {
  sim::ProviderOptions options;
  options.host = arguments.text("--host").value_or(options.host);
  keep_to_loopback(options.host, "--host", arguments);
  options.port =
      static_cast<std::uint16_t>(arguments.number("--port", 0, 65'535).value_or(options.port));
  options.seed = arguments.number("--seed", 0, properties::seed_limit - 1).value_or(options.seed);
  options.webhook_secret =
      arguments.text("--webhook-secret")
          .value_or(impl::live::from_environment(impl::live::webhook_secret_variable));
  if (sends_webhooks && options.webhook_secret.empty()) {
    throw traces::BadInput(
        fmt::format("webhooks are signed: give the service's secret as --webhook-secret or {}",
                    impl::live::webhook_secret_variable));
  }
  return options;
}

impl::live::Url url_from(const std::string& text, std::string_view flag,
                         const Arguments& arguments) {
  impl::live::Url url;
  try {
    url = impl::live::Url::parse_http(text);
  } catch (const std::invalid_argument& malformed) {
    throw traces::BadInput(fmt::format("{}: {}", flag, malformed.what()));
  }
  keep_to_loopback(url.host, flag, arguments);
  return url;
}

sim::FaultSet provider_faults_from(const Arguments& arguments, sim::FaultSet otherwise) {
  const std::optional<std::string> list = arguments.text("--faults");
  const sim::FaultSet asked = list ? sim::parse_faults(*list) : otherwise;
  for (std::size_t fault = 0; list && !asked.all() && fault < asked.size(); ++fault) {
    if (asked.test(fault) && !sim::provider_faults().test(fault)) {
      throw traces::BadInput(fmt::format(
          "--faults: only the simulation can cause {}; the provider's faults are "
          "duplicate-webhook, late-payment, reordered-webhook, lost-webhook and provider-error",
          traces::fault_names.at(fault)));
    }
  }
  return asked & sim::provider_faults();
}

sim::Scenario live_scenario_from(const Arguments& arguments,
                                 const std::optional<std::string>& file) {
  sim::Scenario scenario = sim::load_scenario(file.value_or("default"));
  if (sim::obeys_hold_for(scenario)) {
    for (const char* key : {"sale.hold_for=3s", "sale.room_lease=5s", "sale.map_lag=1s"})
      sim::set_key(scenario, key);
  }
  // A shop's own file is sized for lockstep, which has hundreds of sales to meet a race in.
  if (!file || scenario.shop || scenario.service) {
    const sim::Description& shop = sim::description_of(scenario);
    if (shop.uses(sim::ShopAction::open, "seats") || shop.uses(sim::ShopAction::open, "capacity"))
      sim::set_key(scenario, "sale.seats=60");
    scenario.buyers.count = std::clamp(scenario.sale.seats * 5 / 2, 16U, 150U);
  }
  for (const std::string& assignment : arguments.all("--set")) {
    if (!assignment.starts_with("sale.") && !assignment.starts_with("buyers.")) {
      throw traces::BadInput("--set", 0, "drive obeys only the keys of [sale] and [buyers]");
    }
    sim::set_key(scenario, assignment);
  }
  // A turn takes seconds, so a hold must outlast a few.
  const auto sets_hold = [](const std::string& key) { return key.starts_with("sale.hold_for"); };
  if (terms_of(scenario).in_turn && sim::obeys_hold_for(scenario) &&
      std::ranges::none_of(arguments.all("--set"), sets_hold))
    sim::set_key(scenario, "sale.hold_for=20s");
  scenario.name = "a live sale";
  scenario.cluster = {};
  if (scenario.sale.second_event) {
    throw traces::BadInput(
        "drive puts one event on sale at a time, so sale.second_event must be false");
  }
  scenario.faults.enabled = provider_faults_from(arguments, scenario.faults.enabled);
  return scenario;
}

sim::ExternalOptions external_options_from(const Arguments& arguments) {
  sim::ExternalOptions options{
      .admin_token = impl::live::from_environment(impl::live::admin_token_variable),
      .expect_outages = arguments.has("--expect-outages")};
  for (const std::string& url : arguments.all("URL"))
    options.instances.push_back(url_from(url, "URL", arguments));
  options.provider = provider_options_from(arguments, true);
  if (options.provider.port == 0)
    throw traces::BadInput("--port", 0, "the service must know the port, so it cannot be 0");
  return options;
}

}  // namespace lastseat::cli
