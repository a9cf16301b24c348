#pragma once

#include <string>
#include <string_view>

namespace lastseat::cli {

// Writes results to standard output, at once. Throws traces::BadInput if they cannot be written.
void print(std::string_view text);

// While one exists, it captures what this thread prints.
class PrintedText {
 public:
  PrintedText();
  ~PrintedText();
  PrintedText(const PrintedText&) = delete;
  PrintedText& operator=(const PrintedText&) = delete;

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// Whether standard output is a terminal, and NO_COLOR allows it.
bool wants_colour();

// "lastseat 0.1.0 (REVISION)".
std::string version_line();

}  // namespace lastseat::cli
