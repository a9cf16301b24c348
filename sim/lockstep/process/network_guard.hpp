#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "sim/lockstep/process/system_call.hpp"

namespace lastseat::sim::lockstep {

// Lets traced processes reach only the loopback ports that they were given, and the addresses that
// they themselves listen on. It guards against accidents, and is no sandbox.
class NetworkGuard {
 public:
  // Refuses the call if it must. False if it names no address.
  bool examine(SystemCall& call);

  // Throws traces::BadInput if `who` has been refused a connection. Datagrams and look-ups of names
  // are refused with only a warning, as runtimes send them unasked.
  void throw_if_dialled(std::string_view who) const;

  static constexpr std::string_view refused_look_up =
      "looked up a host's name, and was refused. It may reach only $DATABASE_URL, $REDIS_URL, "
      "$PROVIDER_URL and api.stripe.com";

  // The ports that may be dialled, each with how many connections to it are yet to be accepted.
  std::map<std::uint16_t, int> given;
  std::set<std::uint16_t> bound_ports;
  std::uint16_t https_port = 0;  // The given port that stands in for 443 on loopback.
  bool looked_up = false;

 private:
  bool allows(SystemCall& call, std::uint64_t address, std::size_t size);

  std::set<std::string> bound_paths_;
  std::string refused_stream_;
};

}  // namespace lastseat::sim::lockstep
