#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impl/http/url.hpp"
#include "impl/server/migrate.hpp"
#include "impl/service/design.hpp"

namespace lastseat::impl::live {

// The server's flags, as typed.
struct ServerFlags {
  std::string host = "127.0.0.1";
  std::string port = "8080";
  std::string database = "sqlite:lastseat.db";
  std::string replica;
  std::string pool = "16";
  std::string redis;
  std::string broker;
  std::string provider;
  std::string currency;
  std::string notices = "lastseat-notices.jsonl";
  std::string demo_seats = "0";
  std::vector<std::string> settings;
  bool allow_flawed = false;
};

// What the flags and the environment mean.
struct ServerOptions {
  std::string host;
  std::uint16_t port = 0;
  DatabaseKind database_kind = DatabaseKind::sqlite;
  std::string database;  // A file's path, or PostgreSQL's URL.
  std::string replica;
  std::size_t pool_size = 0;
  std::optional<Url> redis;
  std::optional<Url> broker;
  std::optional<Url> provider;
  std::string currency;  // Of new events.
  bool currency_given = false;
  std::string notices;
  std::int64_t demo_seats = 0;
  Design design;

  std::string api_key;
  std::string webhook_secret;
  std::string admin_token;

  std::vector<std::string> warnings;
};

// Touches no file and no network. Throws std::invalid_argument or BadDesign, with a message that
// holds no secret.
ServerOptions read_options(const ServerFlags& flags);

}  // namespace lastseat::impl::live
