#pragma once

#include <filesystem>
#include <string>

#include "impl/wire/secrets.hpp"

namespace lastseat::impl::live {

// A new folder, which goes when this does.
class Scratch {
 public:
  Scratch() { std::filesystem::create_directory(path_); }
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const char* name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("lastseat-" + random_hex(8));
};

}  // namespace lastseat::impl::live
