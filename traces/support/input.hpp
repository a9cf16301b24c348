#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

// What every reader of users' files shares.
namespace lastseat::traces {

// A mistake in a file, a flag or a path. The message is complete and safe to print.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(std::string_view message);
  // "SOURCE:LINE: CAUSE", or "SOURCE: CAUSE" if `line` is zero.
  BadInput(std::string_view source, std::size_t line, std::string_view cause);
  // `output` is a program's, and keeps its line breaks.
  BadInput(std::string_view message, std::string_view output);
};

// The end of a message about an unknown word: `; did you mean "X"?` if one is close, and otherwise
// `; choose from A, B or C`.
std::string suggest(std::string_view word, std::span<const std::string> known);

// Gives UTF-8 without a byte-order mark. `bytes` are UTF-8 unless their mark says UTF-16.
std::string decode_text(std::string bytes, std::string_view source);

// Reads and decodes a file or a pipe. Throws BadInput if it has more than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

// Creates missing folders. Replaces only an empty file or one of the same kind. Throws BadInput.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace lastseat::traces
