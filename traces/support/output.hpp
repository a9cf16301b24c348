#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string_view>

// What is already at a path that lastseat is about to write.
namespace lastseat::traces {

// A kind of file that lastseat writes, and how to know one.
struct OutputKind {
  std::string_view name;     // As "a trace".
  std::string_view opening;  // How it starts, with white space left out.
  std::string_view mark;     // What it has further on, where other files may start alike.

  bool operator==(const OutputKind&) const = default;
};

inline constexpr OutputKind result_output{"a JSON result", R"({"schema_version":)",
                                          R"("revision")"};
inline constexpr OutputKind junit_output{"a JUnit report", "<?xml",
                                         R"(<testsuites name="lastseat")"};

// Nothing if lastseat writes no such text.
std::optional<OutputKind> output_kind_of(std::string_view content);

// Whether `path` is a regular file of this kind.
bool holds_output(const std::filesystem::path& path, const OutputKind& kind);

// Standard output or error, if `path` is a link to it as /dev/stdout is. Otherwise null.
std::FILE* standard_stream_at(const std::filesystem::path& path);

// Whether what is written there is sent on, and so can never be replaced.
bool is_stream(const std::filesystem::path& path);

}  // namespace lastseat::traces
