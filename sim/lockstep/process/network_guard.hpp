#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "sim/lockstep/process/system_call.hpp"

namespace lastseat::sim::lockstep {

// Lets traced processes reach only the loopback ports that they were given, and the addresses that
// they themselves listen on. It guards against accidents, and is no sandbox.
class NetworkGuard {
 public:
  // Refuses the call if it must. False if it names no address.
  bool examine(SystemCall& call);

  // Why the service cannot be tested, if it has dialled another address. A datagram or a look-up of
  // a name is refused too, but counts only once something has `gone_wrong`, as runtimes send them
  // unasked.
  std::string complaint(bool gone_wrong) const;

  // The ports that may be dialled, each with how many connections to it are yet to be accepted.
  std::map<std::uint16_t, int> given;
  std::set<std::uint16_t> bound_ports;
  std::string refused_datagram;

 private:
  bool allows(SystemCall& call, std::uint64_t address, std::size_t size);

  std::set<std::string> bound_paths_;
  std::string refused_stream_;
};

}  // namespace lastseat::sim::lockstep
