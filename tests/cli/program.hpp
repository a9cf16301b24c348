#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "traces/support/text.hpp"

namespace lastseat::cli {

struct Ran {
  int exit_code = -1;
  std::string out;
  std::string err;

  boost::json::value json() const { return boost::json::parse(out); }
};

// Runs the built program as a user would, in an empty folder of the test's own.
class Program : public testing::Test {
 public:
  Program() {
    std::string pattern = std::filesystem::temp_directory_path() / "lastseat-test-XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  ~Program() override { std::filesystem::remove_all(folder); }

  // A shell command, with the program on the PATH.
  Ran shell(const std::string& command) const {
    const std::string line = "cd " + traces::shell_word(folder.string()) +
                             " && PATH=" + traces::shell_word(LASTSEAT_PROGRAMS) + ":$PATH && (" +
                             command + ") >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

  Ran lastseat(const std::string& arguments) const { return shell("lastseat " + arguments); }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder / name, std::ios::binary).rdbuf();
    return text.str();
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder / name, std::ios::binary) << text;
  }

  // Leaves in bug.trace the shrunk failure of a scenario's property.
  void find_bug(const std::string& scenario, const std::string& property) const {
    const Ran ran = shell("lastseat run " + scenario + " --expect " + property +
                          " --out found && mv found/*.trace bug.trace");
    ASSERT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  }

  void expect_refusal(const std::string& arguments, const std::string& message) const {
    const Ran ran = lastseat(arguments);
    EXPECT_EQ(ran.exit_code, 2) << arguments;
    EXPECT_EQ(ran.out, "") << arguments;
    EXPECT_THAT(ran.err, testing::HasSubstr(message)) << arguments;
  }

  std::filesystem::path folder;
};

inline std::string text_at(const boost::json::value& json, std::string_view pointer) {
  return std::string(json.at_pointer(pointer).as_string());
}

}  // namespace lastseat::cli
