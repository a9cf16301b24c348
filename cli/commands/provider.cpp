#include "cli/commands/commands.hpp"
#include "cli/commands/live_options.hpp"
#include "impl/http/http_server.hpp"
#include "sim/external/provider_server.hpp"
#include "traces/support/input.hpp"

namespace lastseat::cli {
namespace {

ExitCode serve_provider(const Arguments& arguments) {
  std::optional<impl::live::Url> webhook_url;
  if (const auto text = arguments.text("--webhook-url"))
    webhook_url = url_from(*text, "--webhook-url", arguments);
  const sim::ProviderOptions options = provider_options_from(arguments, webhook_url.has_value());
  try {
    sim::run_provider(options, webhook_url, provider_faults_from(arguments, {}),
                      arguments.duration("--hold-for").value_or(sim::Scenario::Sale().hold_for));
  } catch (const impl::live::CannotListen& refused) {
    throw traces::BadInput(refused.what());
  }
  return ExitCode::holds;
}

}  // namespace

Command provider_command() {
  return {
      "provider",
      "Serve a misbehaving payment provider that speaks Stripe's API",
      {port_option,
       host_option,
       {"--webhook-url", "URL", "Where to send events; none are sent without it"},
       webhook_secret_option,
       {"--faults", "none|all|A,B", "Which of the provider's faults may fire; none by default"},
       live_seed_option,
       {"--hold-for", "DURATION", "How long your holds last, for late payments; 10m by default"},
       allow_remote_option},
      R"(  lastseat provider --webhook-url http://localhost:8080/api/webhooks/payments
  lastseat provider --port 9000 --faults duplicate-webhook,late-payment --hold-for 5s --seed 7)",
      serve_provider};
}

}  // namespace lastseat::cli
