#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "cli/main.hpp"

namespace lastseat {

// Succeeds if `lastseat WORDS...` would exit 0. Otherwise the assertion carries the whole report:
//   EXPECT_TRUE(lastseat::passes({"run", "sale.toml", "--seeds", "1000"}));
inline testing::AssertionResult passes(const std::vector<std::string>& words) {
  const cli::Output output = cli::execute(words);
  return testing::AssertionResult(output.exit_code == 0) << "\n" << output.text;
}

}  // namespace lastseat
