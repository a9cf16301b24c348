#include "traces/history/members.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

// Any one of these says what stock a line is about.
constexpr std::array<std::string_view, 4> stock_members = {"seat", "seats", "quantity", "capacity"};
constexpr std::size_t most_names_remembered = 10'000;

std::string bare_letters(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

// One letter added, dropped or changed, or two swapped.
bool one_slip_apart(std::string_view typed, std::string_view meant) {
  const bool is_short = meant.size() <= 4;
  while (!typed.empty() && !meant.empty() && typed.front() == meant.front()) {
    typed.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!typed.empty() && !meant.empty() && typed.back() == meant.back()) {
    typed.remove_suffix(1);
    meant.remove_suffix(1);
  }
  if (typed.size() == 2 && meant.size() == 2) return typed[0] == meant[1] && typed[1] == meant[0];
  // In a short word, one changed letter often makes another real word: "text", "next".
  return !is_short && typed.size() <= 1 && meant.size() <= 1;
}

bool looks_like(std::string_view name, std::string_view member, std::string_view kind) {
  const std::string typed = bare_letters(name);
  const std::string meant = bare_letters(member);
  // Stripe's objects have "refunded" and "refunds", which are not typos of "refund".
  if (member == "refund" && typed == "refunds") return false;
  if (typed == meant || one_slip_apart(typed, meant)) return true;
  if (kind != "sale") return false;
  // The sale line is written by hand, where "price_cents" or "hold_for" can mean only one thing.
  if (member.ends_with("_ms")) member.remove_suffix(3);
  return typed.find(bare_letters(member)) != std::string::npos;
}

std::string_view lookalike_of(std::string_view name, std::string_view kind,
                              std::span<const std::string_view> members) {
  for (const std::string_view member : members) {
    if (!member.empty() && looks_like(name, member, kind)) return member;
  }
  return kind != "sale" && looks_like(name, "sequence", kind) ? "sequence" : "";
}

bool is_given(const boost::json::object& object, std::string_view member) {
  if (std::ranges::count(stock_members, member) == 0) return object.contains(member);
  return std::ranges::any_of(stock_members, [&](auto other) { return object.contains(other); });
}

}  // namespace

void MemberSpelling::check(const HistoryLine& line, std::string_view kind,
                           std::span<const std::string_view> members) {
  for (const auto& given : line.members()) {
    const std::string_view name = given.key();
    if (name == "kind" || name == "time" || name == "sequence" ||
        std::ranges::count(members, name) > 0)
      continue;
    if (lookalikes_.size() > most_names_remembered) lookalikes_.clear();
    const auto [known, is_new] = lookalikes_.try_emplace({std::string(kind), std::string(name)});
    std::string_view& meant = known->second;
    if (is_new) meant = lookalike_of(name, kind, members);
    if (meant.empty() || is_given(line.members(), meant)) continue;
    line.refuse(fmt::format(
        R"(unknown member "{0}"; did you mean "{1}"? If not, remove it or add "{1}": null)",
        shortened(name, 60), meant));
  }
}

}  // namespace lastseat::traces
