#include "traces/support/markup.hpp"

#include <map>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

std::string_view page_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files = {
#include "embedded/page.inc"
  };
  return files.at(name);
}

}  // namespace

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(
      printable_lines(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string markdown_text(std::string_view text) {
  const std::string line = printable(text);
  std::string markdown;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view before = std::string_view(line).substr(0, at);
    const char letter = line[at];
    const bool starts_block = before.find_first_not_of(" 0123456789") == std::string_view::npos &&
                              std::string_view("+-=.)").find(letter) != std::string_view::npos;
    // GitHub makes links of addresses, mentions and issue numbers whatever is escaped, but not
    // across a word joiner.
    if (before.ends_with('@') || before.ends_with('#') || before.ends_with(":/") ||
        (before.ends_with("www") && letter == '.')) {
      markdown += "&#8288;";
    }
    if (starts_block || std::string_view("\\`*_[]<>|&~#$").find(letter) != std::string_view::npos)
      markdown += '\\';
    markdown += letter;
  }
  return markdown;
}

std::string markdown_block(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += fence;
  if (text.ends_with('\n')) text.remove_suffix(1);
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, printable_lines(text));
}

std::string html_page(const Page& page) {
  const std::string script =
      page.script.empty()
          ? ""
          : fmt::format("<script type=\"module\">\n{}</script>\n", page_file(page.script));
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
{}{}</body>
</html>
)",
                     script.empty() ? "" : "; script-src 'unsafe-inline'", html_text(page.title),
                     page_file("base.css"), page_file(page.style), page.body, script);
}

}  // namespace lastseat::traces
