#include "sim/linked/redis/store.hpp"

#include <charconv>

#include "impl/ports/sql.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::sim::redis {
namespace {

using impl::Instant;
using impl::RedisCommand;
using impl::RedisReply;
using Milliseconds = std::chrono::milliseconds;

Instant whole_milliseconds(Instant instant) { return std::chrono::floor<Milliseconds>(instant); }

// Redis keeps a key through the millisecond of its deadline.
bool has_expired(const Store::Entry& entry, Instant now) {
  return entry.expires && whole_milliseconds(now) > *entry.expires;
}

// Only the canonical spelling counts: no sign, space or leading zero.
std::optional<std::int64_t> as_integer(const std::string& text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (std::to_string(number) != text) return std::nullopt;
  return number;
}

}  // namespace

RedisReply Store::apply(const RedisCommand& command, Instant now) {
  using Verb = RedisCommand::Verb;
  Entry* const entry = find(command.key, now);
  const auto ttl = std::chrono::duration_cast<Milliseconds>(command.ttl.value_or(Milliseconds(0)));
  now = whole_milliseconds(now);
  switch (command.verb) {
    case Verb::get:
      if (entry == nullptr) return {};
      return {.text = entry->value};
    case Verb::set:
    case Verb::set_if_absent:
      if (command.ttl && ttl <= Milliseconds(0)) {
        return {.error = "ERR invalid expire time in 'set' command"};
      }
      if (entry != nullptr && command.verb == Verb::set_if_absent) return {};
      entries_[command.key] = {command.value,
                               command.ttl ? std::optional(now + ttl) : std::nullopt};
      return {.number = 1};
    case Verb::remove_if_equal:
      if (entry == nullptr || entry->value != command.value) return {};
      [[fallthrough]];
    case Verb::remove: return {.number = static_cast<std::int64_t>(entries_.erase(command.key))};
    case Verb::expire:
      if (entry == nullptr) return {};
      entry->expires = now + ttl;
      if (ttl <= Milliseconds(0)) entries_.erase(command.key);
      return {.number = 1};
    case Verb::time_to_live:
      if (entry == nullptr) return {.number = -2};
      if (!entry->expires) return {.number = -1};
      return {.number = std::chrono::duration_cast<Milliseconds>(*entry->expires - now).count()};
    case Verb::increment: return increment(command, entry);
  }
  return {.error = "ERR unknown command"};
}

RedisReply Store::increment(const RedisCommand& command, Entry* entry) {
  const std::optional<std::int64_t> before = entry != nullptr ? as_integer(entry->value) : 0;
  if (!before) return {.error = "ERR value is not an integer or out of range"};
  std::int64_t after = 0;
  if (__builtin_add_overflow(*before, command.amount, &after)) {
    return {.error = "ERR increment or decrement would overflow"};
  }
  entries_[command.key].value = std::to_string(after);
  return {.number = after};
}

Store::Entry* Store::find(const std::string& key, Instant now) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  if (!has_expired(found->second, now)) return &found->second;
  entries_.erase(found);
  return nullptr;
}

std::optional<Store::Entry> Store::peek(const std::string& key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

void Store::put_back(const std::string& key, std::optional<Entry> entry) {
  if (entry) {
    entries_[key] = std::move(*entry);
  } else {
    entries_.erase(key);
  }
}

std::optional<Instant> Store::next_expiry(Instant now) const {
  std::optional<Instant> next;
  for (const auto& [key, entry] : entries_) {
    if (entry.expires && !has_expired(entry, now) && (!next || entry.expires < next)) {
      next = entry.expires;
    }
  }
  return next;
}

std::uint64_t Store::state_hash(Instant now) const {
  std::uint64_t hash = 0;
  for (const auto& [key, entry] : entries_) {
    if (has_expired(entry, now)) continue;
    hash += traces::hash_of(impl::text_hash(key), impl::text_hash(entry.value),
                            entry.expires.value_or(Instant()).time_since_epoch().count());
  }
  return hash;
}

}  // namespace lastseat::sim::redis
