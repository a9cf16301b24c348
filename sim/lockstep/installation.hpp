#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <string>

#include "sim/lockstep/certificates.hpp"
#include "sim/lockstep/process/process_group.hpp"
#include "sim/lockstep/scratch_folder.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::sim::lockstep {

// What every cluster of one service starts from: the servers' programs, and their data as the
// set-up command left it.
class Installation {
 public:
  static constexpr const char* user = "lastseat";
  static constexpr const char* database = "shop";

  struct Ports {
    std::uint16_t own = 0;
    std::uint16_t postgres = 0;
    std::uint16_t redis = 0;
    std::uint16_t provider = 0;
  };

  // Runs the set-up, in real time. Throws traces::BadInput.
  Installation(Scenario::Service service, const std::atomic<bool>* cancelled);

  // One of the service's commands, told of these ports. `group` may dial them, and nothing else.
  void start(ProcessGroup& group, const std::string& command, const Ports& ports,
             std::map<std::string, std::string> values = {}) const;

  // Each starts a server on a copy of the data in `folder`, and gives the path of its socket.
  std::filesystem::path start_postgres(ProcessGroup& group,
                                       const std::filesystem::path& folder) const;
  std::filesystem::path start_redis(ProcessGroup& group, const std::filesystem::path& folder) const;

  const Certificates& certificates() const { return certificates_; }

  const Scenario::Service service;
  const std::string admin_token;
  const std::string webhook_secret;

 private:
  void create_database(Tracer& tracer) const;
  void set_up(Tracer& tracer) const;
  Launch postgres_launch(const std::filesystem::path& folder, std::uint16_t port) const;
  Launch redis_launch(const std::filesystem::path& folder, std::uint16_t port) const;

  const std::string password_;
  ScratchFolder folder_;
  const Certificates certificates_;
  std::filesystem::path postgres_programs_;
  std::filesystem::path redis_program_;
};

// Those that PostgreSQL needs to run as whoever we are.
Traps postgres_traps(bool virtual_time);

}  // namespace lastseat::sim::lockstep
