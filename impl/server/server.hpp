#pragma once

#include "impl/server/options.hpp"

namespace lastseat::impl::live {

// Serves until SIGINT or SIGTERM, then lets the requests under way finish. Throws if it cannot
// start.
void run_server(const ServerOptions& options);

}  // namespace lastseat::impl::live
