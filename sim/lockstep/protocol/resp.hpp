#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Redis's protocol, in versions 2 and 3.
namespace lastseat::sim::lockstep {

struct RespFrame {
  std::string bytes;
  std::vector<std::string> words;  // Its values in order, however they nest. A null is "nil".

  bool is_error() const { return bytes.starts_with('-') || bytes.starts_with('!'); }
};

// Removes the first frame from `input`, if it is all there. An inline command is a frame too.
// Throws std::invalid_argument if it is neither.
std::optional<RespFrame> take_frame(std::string& input);

std::string resp_command(const std::vector<std::string>& words);

}  // namespace lastseat::sim::lockstep
