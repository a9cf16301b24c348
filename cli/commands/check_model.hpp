#pragma once

#include "cli/frame/command.hpp"

namespace lastseat::cli {

inline constexpr Option model_option{"--model", "", "Explore the specification, not the code"};

ExitCode check_model(const Arguments& arguments);

}  // namespace lastseat::cli
