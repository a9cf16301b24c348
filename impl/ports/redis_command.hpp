#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "impl/ports/time.hpp"

namespace lastseat::impl {

struct RedisCommand {
  enum class Verb {
    get,              // GET: `text`, if the key exists
    set,              // SET, with PX if there is a `ttl`: 1
    set_if_absent,    // SET NX, with PX if there is a `ttl`: 1 if it was set, else 0
    remove,           // DEL: 1 if the key existed, else 0
    remove_if_equal,  // A script that deletes the key if it holds `value`: 1 or 0
    expire,           // PEXPIRE: 1 if the key exists, else 0
    time_to_live,     // PTTL: milliseconds, -1 for no expiry, -2 for no key
    increment,        // INCRBY `amount`: the new value
  };

  Verb verb = Verb::get;
  std::string key;
  std::string value;
  std::optional<Duration> ttl;  // Sent in whole milliseconds.
  std::int64_t amount = 0;
};

struct RedisReply {
  std::int64_t number = 0;
  std::optional<std::string> text;
  std::string error;  // Redis's own words, when it refuses the command.

  bool operator==(const RedisReply&) const = default;
};

}  // namespace lastseat::impl
