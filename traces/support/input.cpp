#include "traces/support/input.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <iterator>
#include <memory>
#include <numeric>
#include <system_error>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <unistd.h>
#include <utf8.h>

#include "traces/support/json_text.hpp"
#include "traces/support/output.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_system_error() { return std::generic_category().message(errno); }

std::string folded(std::string_view word) {
  const std::string lower = absl::AsciiStrToLower(std::string(word.substr(0, 100)));
  return absl::StrReplaceAll(lower, {{"_", "-"}, {" ", "-"}});
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

std::string from_utf16(std::string_view bytes, std::string_view source) {
  const std::size_t low = bytes.starts_with('\xff') ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>(byte(at + 1 - low) << 8 | byte(at + low));
  // A zero means UTF-32, whose byte-order mark starts alike.
  units.resize(std::min(units.find(u'\0'), units.size()));
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    units.clear();
  }
  if (units.size() * 2 == bytes.size()) return text;
  throw BadInput(source, line_at(text, text.size()),
                 "the byte-order mark says UTF-16, but the text is not; save it as UTF-8");
}

bool write_all(std::FILE* file, std::string_view content) {
  return std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
         std::fflush(file) == 0;
}

}  // namespace

BadInput::BadInput(std::string_view message) : std::runtime_error(printable(message)) {}

BadInput::BadInput(std::string_view source, std::size_t line, std::string_view cause)
    : BadInput(line == 0 ? fmt::format("{}: {}", source, cause)
                         : fmt::format("{}:{}: {}", source, line, cause)) {}

BadInput::BadInput(std::string_view message, std::string_view output)
    : std::runtime_error(printable(message) + ". " + printable_lines(output)) {}

std::string suggest(std::string_view word, std::span<const std::string> known) {
  if (known.empty()) return "";
  const std::string typed = folded(word);
  const auto distance = [&](const std::string& name) { return edit_distance(typed, folded(name)); };
  const std::string& closest = *std::ranges::min_element(known, {}, distance);
  if (distance(closest) * 2 <= std::max(typed.size(), closest.size())) {
    return fmt::format("; did you mean \"{}\"?", closest);
  }
  if (known.size() == 1) return "; the only choice is " + known.front();
  return fmt::format("; choose from {} or {}", fmt::join(known.first(known.size() - 1), ", "),
                     known.back());
}

std::string decode_text(std::string bytes, std::string_view source) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(bytes, source);
  } else if (bytes.substr(0, 2).find('\0') != std::string::npos) {
    throw BadInput(source, 1,
                   "it has zero bytes, like UTF-16 without a byte-order mark; save it as UTF-8");
  }
  while (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const std::string source = path.string();
  const auto too_large = [&] {
    return BadInput(source, 0,
                    fmt::format("larger than the limit of {} bytes", with_commas(max_bytes)));
  };
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw BadInput(source, 0, "cannot read: " + last_system_error());
  std::string bytes;
  std::error_code sizeless;
  if (const auto size = std::filesystem::file_size(path, sizeless); !sizeless) {
    if (size > max_bytes) throw too_large();
    bytes.reserve(size);
  }
  std::array<char, 65536> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    if (bytes.size() + size > max_bytes) throw too_large();
    bytes.append(block.data(), size);
  }
  if (std::ferror(file.get()) != 0)
    throw BadInput(source, 0, "cannot read: " + last_system_error());
  return decode_text(std::move(bytes), source);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  namespace fs = std::filesystem;
  const auto refuse = [&](const std::string& cause) {
    return BadInput(path.string(), 0, "cannot write: " + cause);
  };
  std::error_code error;
  // Renaming would replace a pipe, or the log that /dev/stdout leads to, rather than write to it.
  if (std::FILE* stream = standard_stream_at(path)) {
    if (!write_all(stream, content)) throw refuse(last_system_error());
    return;
  }
  if (fs::is_other(path, error)) {
    const File device(std::fopen(path.c_str(), "wb"));
    if (!device || !write_all(device.get(), content)) throw refuse(last_system_error());
    return;
  }
  if (fs::is_regular_file(path, error) && !fs::is_empty(path, error)) {
    const std::optional<OutputKind> kind = output_kind_of(content);
    if (!kind || !holds_output(path, *kind)) {
      throw refuse(fmt::format("it exists, and is not {} from lastseat; remove it or name another",
                               kind ? kind->name : "an output"));
    }
  }
  const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  if (target.has_parent_path()) {
    fs::create_directories(target.parent_path(), error);
    if (error) throw refuse(error.message());
  }
  static std::atomic<unsigned> drafts;
  const fs::path draft = target.parent_path() / fmt::format(".lastseat.{}.{}", getpid(), ++drafts);
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) throw refuse(last_system_error());
  if (!write_all(file.get(), content) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = last_system_error();
    fs::remove(draft, error);
    throw refuse(cause);
  }
}

}  // namespace lastseat::traces
