#include "traces/support/text.hpp"

#include <algorithm>
#include <cctype>
#include <source_location>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

// Whether the character moves the cursor, breaks the line, reorders text or is illegal in XML.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
         code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

std::uint64_t magnitude(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? 0 - bits : bits;
}

std::string_view sign_of(std::int64_t number) { return number < 0 ? "-" : ""; }

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (bytes > 0 && !is_control(code)) {
      safe += text.substr(0, bytes);
    } else if (code == '\n') {
      safe += "\\n";
    } else if (bytes <= 1) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      safe += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return safe;
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return lines + printable(text);
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", "'\\''"}}) + "'";
}

std::string hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string count_of(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string seat_name(std::uint32_t seat) { return fmt::format("A{}", seat); }

std::string money(std::int64_t amount) {
  return fmt::format("{}{}.{:02}", sign_of(amount), magnitude(amount) / 100,
                     magnitude(amount) % 100);
}

std::string clock_time(std::chrono::microseconds time) {
  const std::uint64_t seconds = magnitude(time.count()) / 1'000'000;
  const std::string_view sign = seconds > 0 ? sign_of(time.count()) : "";
  if (seconds < 3600) return fmt::format("{}{}:{:02}", sign, seconds / 60, seconds % 60);
  return fmt::format("{}{}:{:02}:{:02}", sign, seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string precise_time(std::chrono::microseconds time, int decimals) {
  const std::string fraction = fmt::format(".{:06}", magnitude(time.count()) % 1'000'000);
  return clock_time(time) + fraction.substr(0, decimals == 0 ? 0 : decimals + 1);
}

std::string exact_time(std::chrono::microseconds time) {
  return precise_time(time, magnitude(time.count()) % 1'000'000 < 1000 ? 0 : 3);
}

std::string& program_name() {
  static std::string name = "lastseat";
  return name;
}

std::string time_span(std::chrono::microseconds span) {
  const std::string_view sign = sign_of(span.count());
  const std::uint64_t micros = magnitude(span.count());
  const std::uint64_t seconds = micros / 1'000'000;
  const auto two_units = [&](std::uint64_t count, std::string_view large, std::string_view small) {
    const std::string rest = count % 60 == 0 ? "" : fmt::format(" {} {}", count % 60, small);
    return fmt::format("{}{} {}{}", sign, count / 60, large, rest);
  };
  if (seconds >= 3600) return two_units(seconds / 60, "h", "min");
  if (seconds >= 60) return two_units(seconds, "min", "s");
  if (micros > 0 && micros < 1000) return fmt::format("{}{} us", sign, micros);
  if (micros > 0 && seconds == 0) return fmt::format("{}{} ms", sign, micros / 1000);
  const std::uint64_t tenths = micros / 100'000 % 10;
  return tenths == 0 ? fmt::format("{}{} s", sign, seconds)
                     : fmt::format("{}{}.{} s", sign, seconds, tenths);
}

std::string_view project_path(std::string_view file) {
  // However the compiler spelt the root for this file, it spelt it for the others.
  std::string_view root = std::source_location::current().file_name();
  root = root.substr(0, root.rfind("traces/"));
  if (file.starts_with(root)) file.remove_prefix(root.size());
  return file;
}

}  // namespace lastseat::traces
