#include "traces/support/output.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <fstream>
#include <string>

#include <sys/stat.h>

namespace lastseat::traces {
namespace {

constexpr std::uintmax_t most_bytes_searched = std::uintmax_t{64} << 20;

constexpr std::array<OutputKind, 6> output_kinds = {{
    result_output,
    junit_output,
    {"a trace", R"({"format":"lastseat-trace")", ""},
    {"a history", R"({"kind":"sale","schema_version":)", R"("buyers_pay")"},
    {"an HTML review", "<!doctypehtml>", "Made by lastseat "},
    {"a Markdown review", "#Designreview", "Made by lastseat "},
}};

}  // namespace

std::optional<OutputKind> output_kind_of(std::string_view content) {
  // Git may have changed the line ends, and a formatter the indentation.
  std::string opening(content.substr(0, 200));
  std::erase_if(opening, [](unsigned char letter) { return std::isspace(letter) != 0; });
  for (const OutputKind& kind : output_kinds) {
    if (opening.starts_with(kind.opening) && content.find(kind.mark) != std::string_view::npos)
      return kind;
  }
  return std::nullopt;
}

bool holds_output(const std::filesystem::path& path, const OutputKind& kind) {
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  if (not_regular) return false;
  std::string content(std::min(size, most_bytes_searched), '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return output_kind_of(content) == kind;
}

std::FILE* standard_stream_at(const std::filesystem::path& path) {
  std::error_code ignored;
  struct stat target{};
  if (!std::filesystem::is_symlink(path, ignored) || stat(path.c_str(), &target) != 0)
    return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat open{};
    if (fstat(fileno(stream), &open) == 0 && open.st_dev == target.st_dev &&
        open.st_ino == target.st_ino) {
      return stream;
    }
  }
  return nullptr;
}

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored) || standard_stream_at(path) != nullptr;
}

}  // namespace lastseat::traces
