#include <exception>
#include <stdexcept>
#include <string>

#include <CLI/CLI.hpp>

#include "impl/http/event_loop.hpp"
#include "impl/server/server.hpp"

namespace {

using namespace lastseat::impl::live;

constexpr const char* environment_help = R"(Environment:
  HOLD_STRATEGY          atomic (the default), for-update, version, redis or synchronized
  STRIPE_SECRET_KEY      The provider's API key
  STRIPE_WEBHOOK_SECRET  Checks the webhooks' signatures; without it each is refused
  LASTSEAT_ADMIN_TOKEN   Turns the admin routes on
  PGPASSWORD, REDIS_PASSWORD, BROKER_PASSWORD

X-User-Id is taken on trust, so it must come from a gateway that has checked it.

Examples:
  lastseat-server --demo-seats 100
  HOLD_STRATEGY=redis lastseat-server --database postgresql://localhost/tickets --redis redis://localhost)";

void declare(CLI::App& app, ServerFlags& flags) {
  app.option_defaults()->always_capture_default()->multi_option_policy(
      CLI::MultiOptionPolicy::TakeLast);
  const auto add = [&](const char* name, const char* kind, std::string& value, const char* help) {
    app.add_option(name, value, help)->type_name(kind);
  };
  add("--port", "P", flags.port, "0 for any free port");
  add("--host", "ADDRESS", flags.host, "Where to listen");
  add("--database", "URL", flags.database, "sqlite:FILE or postgresql://...");
  add("--pool", "N", flags.pool, "Most connections to PostgreSQL");
  add("--replica", "URL", flags.replica,
      "postgresql://... of a read replica, for a design that uses one");
  add("--redis", "URL", flags.redis, "redis://HOST:PORT");
  add("--broker", "URL", flags.broker, "amqp://HOST:PORT; tickets then go through RabbitMQ");
  add("--provider", "URL", flags.provider, "Stripe's API, or `lastseat provider`");
  add("--currency", "CODE", flags.currency,
      "Of the events that this server creates; usd by default");
  add("--notices", "FILE", flags.notices, "Where tickets to mail and alerts are appended");
  add("--demo-seats", "N", flags.demo_seats,
      "Create event 1 with seats A1 to AN, unless it exists");
  app.add_option("--set", flags.settings, "Choose a part, as in a scenario; repeatable")
      ->type_name("design.KEY=VALUE")
      ->default_str("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_flag("--allow-flawed", flags.allow_flawed, "Run a part that is known to be wrong");
  app.set_version_flag("--version", "lastseat-server " LASTSEAT_SERVER_VERSION);
  app.footer(environment_help);
}

int fail(const std::string& cause, int exit_code) {
  log_line("lastseat-server: " + cause);
  return exit_code;
}

}  // namespace

int main(int count, char** arguments) {
  CLI::App app("The reservation service that lastseat tests, on a real network and database",
               "lastseat-server");
  ServerFlags flags;
  declare(app, flags);
  try {
    app.parse(count, arguments);
    const ServerOptions options = read_options(flags);
    for (const std::string& warning : options.warnings) log_line("warning: " + warning);
    run_server(options);
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ExtrasError&) {
    // What follows the first may be a URL with a password in it.
    const std::string extra = app.remaining().front();
    return fail(
        "unexpected argument " + extra.substr(0, extra.find_first_of("=:")) + "; see --help", 2);
  } catch (const CLI::Error& usage) {
    return fail(usage.what() + std::string("; see --help"), 2);
  } catch (const std::invalid_argument& bad) {
    return fail(bad.what(), 2);
  } catch (const lastseat::impl::BadDesign& bad) {
    return fail(bad.what(), 2);
  } catch (const std::exception& failure) {
    return fail(failure.what(), 1);
  }
}
