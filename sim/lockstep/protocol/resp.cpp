#include "sim/lockstep/protocol/resp.hpp"

#include <cctype>
#include <charconv>
#include <cstdint>
#include <stdexcept>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace lastseat::sim::lockstep {
namespace {

std::int32_t count_in(std::string_view digits) {
  std::int32_t count = 0;
  if (std::from_chars(digits.begin(), digits.end(), count).ptr != digits.end())
    throw std::invalid_argument("a message that is not in Redis's protocol");
  return count;
}

}  // namespace

std::optional<RespFrame> take_frame(std::string& input) {
  if (!input.empty() && std::isgraph(static_cast<unsigned char>(input.front())) == 0)
    throw std::invalid_argument("TLS or another protocol");
  RespFrame frame;
  std::size_t at = 0;
  for (std::int64_t values = 1; values > 0; --values) {
    const std::size_t line_end = input.find("\r\n", at);
    if (line_end == std::string::npos) return std::nullopt;
    const char type = input[at];
    const std::string rest = input.substr(at + 1, line_end - at - 1);
    at = line_end + 2;
    const auto is = [&](std::string_view types) { return types.find(type) != types.npos; };
    if (is("_") || (is("$*") && rest == "-1")) {
      frame.words.emplace_back("nil");
    } else if (is("*~>%")) {
      values += std::int64_t{count_in(rest)} * (type == '%' ? 2 : 1);
    } else if (is("$=!")) {
      const auto size = static_cast<std::uint32_t>(count_in(rest));
      if (input.size() < at + size + 2) return std::nullopt;
      frame.words.push_back(input.substr(at, size));
      at += size + 2UL;
    } else if (is("+-:,#(")) {
      frame.words.push_back(rest);
    } else {
      frame.words = absl::StrSplit(type + rest, ' ', absl::SkipEmpty());
    }
  }
  frame.bytes = input.substr(0, at);
  input.erase(0, at);
  return frame;
}

std::string resp_command(const std::vector<std::string>& words) {
  std::string bytes = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return bytes;
}

}  // namespace lastseat::sim::lockstep
