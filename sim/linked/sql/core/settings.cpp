#include "sim/linked/sql/core/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <utility>

#include "impl/pgsql/text.hpp"
#include "impl/ports/sql.hpp"

namespace lastseat::sim::sql {
namespace {

constexpr std::pair<std::string_view, std::int64_t> milliseconds_in[] = {
    {"d", 86'400'000}, {"h", 3'600'000}, {"min", 60'000}, {"s", 1000}, {"ms", 1}, {"", 1}};

std::optional<std::int64_t> parse_milliseconds(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool octal = text.starts_with('0') && number != 0;
  if (error != std::errc{} || number < 0 || octal) return std::nullopt;
  for (const auto& [unit, length] : milliseconds_in) {
    if (impl::pgsql::trimmed({end, text.end()}) == unit &&
        number <= std::numeric_limits<std::int32_t>::max() / length) {
      return number * length;
    }
  }
  return std::nullopt;
}

std::string show_milliseconds(std::int64_t count) {
  for (const auto& [unit, length] : milliseconds_in) {
    if (count > 0 && count % length == 0) return std::to_string(count / length) + std::string(unit);
  }
  return "0";
}

impl::Duration Settings::* timeout_named(std::string_view name) {
  if (name == "lock_timeout") return &Settings::lock_timeout;
  if (name == "statement_timeout") return &Settings::statement_timeout;
  if (name == "idle_in_transaction_session_timeout") return &Settings::idle_timeout;
  return name == "deadlock_timeout" ? &Settings::deadlock_timeout : nullptr;
}

}  // namespace

std::string Settings::set(const std::string& name, const std::optional<std::string>& value,
                          const Settings& defaults) {
  const auto timeout = timeout_named(name);
  if (name.empty() && !value) {
    read_only = std::exchange(*this, defaults).read_only;
    return "";
  }
  if (timeout && !value) {
    this->*timeout = defaults.*timeout;
    return show_milliseconds((this->*timeout).count() / 1000);
  }
  if (timeout) {
    const std::optional<std::int64_t> count = parse_milliseconds(*value);
    if (count && (*count > 0 || timeout != &Settings::deadlock_timeout)) {
      this->*timeout = std::chrono::milliseconds(*count);
      return show_milliseconds(*count);
    }
  }
  if (name == "default_transaction_isolation") {
    std::string level = impl::pgsql::lowered(value.value_or("read committed"));
    constexpr std::array levels = {"read committed", "repeatable read", "serializable"};
    const auto* const found = std::ranges::find(levels, level);
    if (found != levels.end()) {
      default_isolation = static_cast<impl::pgsql::Isolation>(found - levels.begin());
      return level;
    }
  }
  if (name == "default_transaction_read_only") {
    default_read_only = impl::pgsql::is_true(
        impl::pgsql::parse_value(value.value_or("off"), impl::pgsql::Type::boolean));
    return default_read_only ? "on" : "off";
  }
  if (name == "application_name") return value.value_or("");
  if (name == "timezone" && impl::pgsql::lowered(value.value_or("utc")) == "utc") return "UTC";
  throw impl::UnsupportedSql("setting " + name + " to " + value.value_or("its default"), 0);
}

}  // namespace lastseat::sim::sql
