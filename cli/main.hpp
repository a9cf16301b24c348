#pragma once

namespace lastseat::cli {

// The whole `lastseat` command, with every part and property registered so far. Returns its exit
// code.
int main(int argc, const char* const* argv);

}  // namespace lastseat::cli
