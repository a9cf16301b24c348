#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "sim/lockstep/process/descriptor.hpp"

// Sockets on this machine that never block.
namespace lastseat::sim::lockstep {

class Socket {
 public:
  Socket() = default;
  explicit Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}
  // Each gives a socket that is not open if nothing listens there.
  static Socket to_port(std::uint16_t port);
  static Socket to_path(const std::filesystem::path& path);

  // Appends all that has arrived to `input`, and sends what is waiting to be sent. Returns whether
  // that may have woken the other end.
  bool exchange();
  void send(std::string_view bytes);
  void close();
  void reset();

  // Until either end closes it.
  bool open() const { return static_cast<bool>(descriptor_); }
  int number() const { return descriptor_.get(); }
  bool has_unsent() const { return !unsent_.empty(); }

  std::string input;

 private:
  bool flush();

  Descriptor descriptor_;
  std::string unsent_;
};

class Listener {
 public:
  Listener();  // On a free loopback port.

  std::uint16_t port() const { return port_; }
  int number() const { return descriptor_.get(); }
  // Not open if no connection is waiting.
  Socket accept();

 private:
  Descriptor descriptor_;
  std::uint16_t port_ = 0;
};

// A port for another process to listen on.
std::uint16_t unused_port();

}  // namespace lastseat::sim::lockstep
