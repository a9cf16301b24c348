#include "cli/lastseat.hpp"

int main(int argc, char** argv) { return lastseat::cli::main(argc, argv); }
