#pragma once

#include <functional>
#include <ostream>
#include <string>

#include <gtest/gtest.h>

#include "impl/ports/ports.hpp"

// One suite says what each port promises, and runs on everything that stands behind it.
namespace lastseat::impl::contract {

using namespace std::chrono_literals;

using Story = std::function<Task<void>(Ports)>;

struct Backend {
  std::string name;
  // Runs the story to its end. It finds the table
  // things (id bigint PRIMARY KEY, name text UNIQUE, flag boolean, due timestamptz, span interval)
  // with the rows (1, 'one') and (2, 'two').
  void (*run)(const Story& story);
};

inline void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

// One instance of the simulated world, with no faults.
Backend simulated();
// The live runtime and a SQLite file.
Backend sqlite();
// PostgreSQL, Redis and RabbitMQ, where tests/live/servers put them.
Backend real();

class Contract : public testing::TestWithParam<Backend> {
 protected:
  static void run(const Story& story) { GetParam().run(story); }
};

// Waits up to a minute.
Task<void> until(Runtime& runtime, std::function<bool()> condition);

}  // namespace lastseat::impl::contract
