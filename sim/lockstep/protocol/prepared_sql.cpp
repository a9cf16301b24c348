#include "sim/lockstep/protocol/prepared_sql.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "impl/ports/sql.hpp"
#include "traces/support/sql_text.hpp"

namespace lastseat::sim::lockstep {
namespace {

using Effect = PreparedSql::Effect;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

// A SELECT with no table can still call a function that does the shop's work.
bool only_asks_about_the_server(const std::string& sql, const std::string& table) {
  if (!table.empty()) return table.starts_with("pg_") || table == "information_schema";
  constexpr std::array functions = {"version(",        "set_config(",       "current_setting(",
                                    "current_schema(", "current_database(", "pg_backend_pid("};
  return !absl::StrContains(sql, "(") || std::ranges::any_of(functions, [&](const char* function) {
    return absl::StrContains(sql, function);
  });
}

Effect effect_of(const std::string& sql, const traces::SqlGist& gist) {
  if (is_one_of(gist.verb, {"", "SET", "SHOW", "RESET", "DISCARD", "DEALLOCATE", "LISTEN",
                            "UNLISTEN", "SAVEPOINT", "RELEASE", "PREPARE"}))
    return Effect::none;
  if (is_one_of(gist.verb, {"BEGIN", "START"})) return Effect::begin;
  if (is_one_of(gist.verb, {"COMMIT", "END", "ROLLBACK", "ABORT"}))
    return absl::StrContains(absl::AsciiStrToUpper(sql), " TO ") ? Effect::work : Effect::end;
  if (absl::StrContains(sql, "typeinfo_tree")) return Effect::none;  // asyncpg learns of types so.
  return gist.verb == "SELECT" && only_asks_about_the_server(sql, gist.table) ? Effect::none
                                                                              : Effect::work;
}

void classify(PreparedSql& sql) {
  std::vector<std::string> values;
  const std::string bare = traces::without_literals(sql.text, values);
  sql.shape = impl::text_hash(bare);
  const std::vector<std::string> parts = absl::StrSplit(bare, ';');
  for (const std::string& part : parts) {
    const traces::SqlGist gist = traces::gist_of(part);
    sql.effect = std::max(sql.effect, effect_of(part, gist));
    sql.locks |= gist.locks;
    sql.rolls_back |= gist.verb == "ROLLBACK";
    sql.sets_savepoint |= gist.verb == "SAVEPOINT";
    sql.listens |= gist.verb == "LISTEN";
  }
}

}  // namespace

PreparedSql::PreparedSql(std::string_view sql, std::vector<std::string>* values)
    : text(values != nullptr ? traces::without_literals(sql, *values) : sql) {
  // Frameworks name savepoints after threads and counters.
  for (const std::string_view verb :
       {"SAVEPOINT ", "RELEASE SAVEPOINT ", "ROLLBACK TO SAVEPOINT "}) {
    if (absl::StartsWithIgnoreCase(text, {verb.data(), verb.size()}) &&
        !absl::StrContains(text, "; "))
      text = verb.substr(0, verb.size() - 1);
  }
  // A service has few texts, and sends them again and again.
  thread_local std::unordered_map<std::string, PreparedSql> known;
  if (known.size() > 10'000) known.clear();
  const auto [entry, is_new] = known.try_emplace(text, *this);
  if (is_new) classify(entry->second);
  *this = entry->second;
}

}  // namespace lastseat::sim::lockstep
