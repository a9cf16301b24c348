#include "sim/lockstep/socket.hpp"

#include <array>
#include <atomic>
#include <random>
#include <tuple>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "traces/support/input.hpp"

namespace lastseat::sim::lockstep {
namespace {

Descriptor stream_socket(int family) {
  return Descriptor(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

bool bind_to(const Descriptor& descriptor, const sockaddr_in& address) {
  return bind(descriptor.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

template <class Value>
void set_option(int descriptor, int level, int option, Value value) {
  setsockopt(descriptor, level, option, &value, sizeof value);
}

// On loopback the outcome is known by the time that the first call returns.
Socket connected(int family, const auto& address) {
  Descriptor descriptor = stream_socket(family);
  const auto dial = [&] {
    return connect(descriptor.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  };
  const bool made = dial() == 0 || (errno == EINPROGRESS && (dial() == 0 || errno == EALREADY));
  return made ? Socket(std::move(descriptor)) : Socket();
}

}  // namespace

Socket Socket::to_port(std::uint16_t port) {
  Socket socket = connected(AF_INET, loopback(port));
  if (socket.open()) return socket;
  // "localhost" may have meant this to the service.
  return connected(AF_INET6, sockaddr_in6{AF_INET6, htons(port), 0, in6addr_loopback});
}

Socket Socket::to_path(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  return connected(AF_UNIX, address);
}

bool Socket::exchange() {
  // A sender that filled the buffers has been waiting for us to read.
  constexpr std::size_t may_fill_buffers = 16'384;
  const bool sent = flush();
  const std::size_t had = input.size();
  std::array<char, may_fill_buffers> buffer;
  while (open()) {
    const ssize_t size = recv(number(), buffer.data(), buffer.size(), 0);
    if (size < 0 && errno == EAGAIN) break;
    if (size <= 0) {
      close();
      return true;
    }
    input.append(buffer.data(), size);
    // Nagle's algorithm holds a second write back until the first is acknowledged, in real time.
    set_option(number(), IPPROTO_TCP, TCP_QUICKACK, 1);
  }
  return sent || input.size() - had >= may_fill_buffers;
}

void Socket::send(std::string_view bytes) {
  if (open()) unsent_ += bytes;
  flush();
}

bool Socket::flush() {
  if (unsent_.empty()) return false;
  const ssize_t size = ::send(number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (size < 0 && errno == EAGAIN) return false;
  unsent_.erase(0, size < 0 ? unsent_.size() : size);
  return true;
}

// Closing is not enough: another thread's child holds a copy of the descriptor until it execs.
void Socket::close() {
  shutdown(number(), SHUT_RDWR);
  descriptor_ = Descriptor();
  unsent_.clear();
}

void Socket::reset() {
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  if (open()) std::ignore = connect(number(), &nowhere, sizeof nowhere);
  *this = Socket();
}

Listener::Listener() : descriptor_(stream_socket(AF_INET)) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  set_option(number(), IPPROTO_TCP, TCP_NODELAY, 1);
  checked(bind_to(descriptor_, address) ? listen(number(), SOMAXCONN) : -1, "listen");
  getsockname(number(), reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
}

Socket Listener::accept() {
  return Socket(Descriptor(accept4(number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)));
}

// Below the range that the kernel gives out, or a connection could take it during a restart.
std::uint16_t unused_port() {
  constexpr std::uint32_t first = 12'200;
  constexpr std::uint32_t count = 14'000;
  static std::atomic<std::uint32_t> next = std::random_device()() % count;
  for (std::uint32_t tries = 0; tries < count; ++tries) {
    const auto port = static_cast<std::uint16_t>(first + next++ % count);
    if (bind_to(stream_socket(AF_INET), loopback(port))) return port;
  }
  throw traces::BadInput("no loopback port is free for the service");
}

}  // namespace lastseat::sim::lockstep
