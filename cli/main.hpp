#pragma once

#include <string>
#include <vector>

namespace lastseat::cli {

// The whole `lastseat` command, with every part and property registered so far. Returns its exit
// code.
int main(int argc, const char* const* argv);

struct Output {
  int exit_code = 0;
  std::string text;  // The results, and any error.
};

// The same, for a caller that wants to read the results: `words` are those after "lastseat".
Output execute(const std::vector<std::string>& words);

}  // namespace lastseat::cli
