#include "impl/server/options.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "impl/ports/time_text.hpp"
#include "impl/wire/secrets.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace {

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  throw std::invalid_argument(fmt::format(message, std::forward<Values>(values)...));
}

std::int64_t number_from(std::string_view flag, std::string_view text, std::int64_t least,
                         std::int64_t most) {
  const std::optional<std::int64_t> value = parse_digits(text);
  if (!value || *value < least || *value > most) {
    refuse("{}: \"{}\" is not a whole number from {} to {}", flag, text, least, most);
  }
  return *value;
}

Duration span_from(std::string_view flag, std::string_view text) {
  try {
    return parse_span(text);
  } catch (const std::invalid_argument& malformed) {
    refuse("{}: \"{}\" {}", flag, text, malformed.what());
  }
}

template <class Parse>
std::optional<Url> url_from(std::string_view flag, const std::string& text, Parse parse) {
  if (text.empty()) return std::nullopt;
  try {
    return parse(text);
  } catch (const std::invalid_argument& malformed) {
    refuse("{}: {}", flag, malformed.what());
  }
}

void warn_of_password(ServerOptions& options, std::string_view flag, std::string_view variable) {
  options.warnings.push_back(fmt::format(
      "other users of this machine can read the password in {}; set {} instead", flag, variable));
}

std::optional<Url> service_url(ServerOptions& options, std::string_view flag,
                               const std::string& text, Url::Scheme scheme,
                               const char* password_variable) {
  std::optional<Url> url =
      url_from(flag, text, [&](auto given) { return Url::parse(given, {scheme}); });
  if (url && url->password.empty()) {
    url->password = from_environment(password_variable);
  } else if (url) {
    warn_of_password(options, flag, password_variable);
  }
  return url;
}

bool is_postgres_url(const std::string& text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

bool has_password(const std::string& url) {
  const std::size_t at = url.find('@');
  const bool in_authority = at != std::string::npos && url.find(':', url.find("://") + 3) < at;
  return in_authority || url.find("password=") != std::string::npos;
}

void read_database(const ServerFlags& flags, ServerOptions& options) {
  constexpr std::string_view sqlite = "sqlite:";
  const std::string& text = flags.database;
  options.replica = flags.replica;
  if (!flags.replica.empty() && !(is_postgres_url(flags.replica) && is_postgres_url(text)))
    refuse("--replica must be postgresql://..., and so must --database");
  if (has_password(flags.replica)) warn_of_password(options, "--replica", "PGPASSWORD");
  if (is_postgres_url(text)) {
    options.database_kind = DatabaseKind::postgres;
    options.database = text;
    if (has_password(text)) warn_of_password(options, "--database", "PGPASSWORD");
  } else if (text.starts_with(sqlite) && text.size() > sqlite.size()) {
    options.database = text.substr(sqlite.size());
    // Each of the server's connections would get an empty database of its own.
    if (options.database == ":memory:" || options.database.starts_with("file:")) {
      refuse("--database: what follows sqlite: must be a file's path");
    }
  } else {
    refuse("--database must be sqlite:FILE or postgresql://...");
  }
  options.pool_size = number_from("--pool", flags.pool, 1, 1000);
}

void read_provider(const ServerFlags& flags, ServerOptions& options) {
  options.currency_given = !flags.currency.empty();
  options.currency = options.currency_given ? flags.currency : "usd";
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (options.currency.size() != 3 || !std::ranges::all_of(options.currency, is_lower)) {
    refuse("--currency must be three small letters, such as usd");
  }
  options.provider = url_from("--provider", flags.provider, Url::parse_http);
  options.api_key = from_environment(api_key_variable);
  options.webhook_secret = from_environment(webhook_secret_variable);
  if (!options.provider) return;
  if (!options.provider->is_loopback()) {
    if (options.provider->scheme != "https") {
      refuse("--provider: use https for any host but loopback, as the API key goes with each call");
    }
    if (options.api_key.empty()) refuse("--provider: set {} to the API key", api_key_variable);
  }
  // `lastseat provider` takes any test key.
  if (options.api_key.empty()) options.api_key = "sk_test_" + random_hex(4);
  if (!is_name(options.api_key)) refuse("{} must be one line of text", api_key_variable);
  if (options.webhook_secret.empty()) {
    options.warnings.push_back(
        fmt::format("every webhook is refused until {} is set", webhook_secret_variable));
  }
}

Setting setting_from(const DesignKey& key, std::string_view text) {
  const std::string flag = "--set design." + key.name;
  if (std::holds_alternative<Duration>(key.fallback)) return span_from(flag, text);
  if (std::holds_alternative<std::int64_t>(key.fallback))
    return number_from(flag, text, key.least, key.most);
  if (!std::holds_alternative<bool>(key.fallback)) return std::string(text);
  if (text != "true" && text != "false") refuse("{} must be true or false", flag);
  return text == "true";
}

Design read_design(const ServerFlags& flags) {
  Design design;
  if (const std::string hold = from_environment("HOLD_STRATEGY"); !hold.empty())
    design["hold"] = hold;
  if (!flags.broker.empty()) design["webhook"] = "outbox";
  const std::vector<DesignKey> keys = design_keys();
  for (const std::string_view assignment : flags.settings) {
    const std::size_t equals = assignment.find('=');
    const auto key = std::ranges::find_if(keys, [&](const DesignKey& each) {
      return assignment.substr(0, equals) == "design." + each.name;
    });
    if (equals == std::string_view::npos || key == keys.end()) {
      refuse("--set {}: expected design.KEY=VALUE; `lastseat list` names the keys", assignment);
    }
    design[key->name] = setting_from(*key, assignment.substr(equals + 1));
  }
  return design;
}

void check_needs(const ServerFlags& flags, ServerOptions& options) {
  const Needs needs = Service(options.design).needs();
  if (needs.redis && !options.redis)
    refuse("this design needs Redis: give --redis redis://HOST:PORT");
  if (needs.broker && !options.broker)
    refuse("this design needs RabbitMQ: give --broker amqp://HOST:PORT");
  if (needs.replica == options.replica.empty()) {
    options.warnings.emplace_back(needs.replica
                                      ? "with no --replica, the primary answers every query"
                                      : "this design does not use --replica");
  }
  if (options.redis && !needs.redis)
    options.warnings.emplace_back("this design does not use --redis");
  if (options.broker && !needs.broker)
    options.warnings.emplace_back("this design does not use --broker");
  for (const std::string& part : needs.flawed_parts) {
    if (part == "hold=synchronized") {
      options.warnings.emplace_back(
          "synchronized is right in one process only: a second server will give a seat to two "
          "buyers");
    } else if (flags.allow_flawed) {
      options.warnings.push_back(fmt::format("design.{} is known to be wrong", part));
    } else {
      refuse("design.{} is known to be wrong; add --allow-flawed to run it anyway", part);
    }
  }
}

}  // namespace

ServerOptions read_options(const ServerFlags& flags) {
  ServerOptions options{
      .host = flags.host,
      .port = static_cast<std::uint16_t>(number_from("--port", flags.port, 0, 65'535)),
      .notices = flags.notices,
      .demo_seats = number_from("--demo-seats", flags.demo_seats, 0, 100'000),
      .design = read_design(flags),
      .admin_token = from_environment(admin_token_variable)};
  read_database(flags, options);
  options.redis = service_url(options, "--redis", flags.redis, {"redis", 6379}, "REDIS_PASSWORD");
  options.broker =
      service_url(options, "--broker", flags.broker, {"amqp", 5672}, "BROKER_PASSWORD");
  read_provider(flags, options);
  check_needs(flags, options);
  if (!is_loopback_host(options.host)) {
    options.warnings.emplace_back(
        "X-User-Id is taken on trust, so only a gateway that sets it may reach this port");
  }
  return options;
}

}  // namespace lastseat::impl::live
