#pragma once

#include <string>
#include <string_view>

// Keeps text as text in pages.
namespace lastseat::traces {

// For an element's content or a quoted attribute. Line breaks are kept.
std::string html_text(std::string_view text);

// For a paragraph, a heading or a table's cell.
std::string markdown_text(std::string_view text);

// A fenced block that its content cannot close.
std::string markdown_block(std::string_view text, std::string_view language);

struct Page {
  std::string_view title;
  std::string_view style;   // The name of a file in traces/render/page.
  std::string_view script;  // Another, or nothing.
  std::string_view body;    // HTML.
};

// A whole document, whose policy forbids it to fetch anything.
std::string html_page(const Page& page);

}  // namespace lastseat::traces
