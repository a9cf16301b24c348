#pragma once

namespace lastseat::cli {

// From now on SIGINT and SIGTERM only ask the command to wind up. Another, a second or more later,
// ends the process.
void catch_interrupts();

// Restores the earlier signal handlers, and passes on the interrupt if there was one.
void release_interrupts();

// Safe to call from any thread.
bool interrupted();

}  // namespace lastseat::cli
