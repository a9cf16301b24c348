#include "sim/lockstep/process/network_guard.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "sim/lockstep/process/warning.hpp"
#include "traces/support/input.hpp"

namespace lastseat::sim::lockstep {
namespace {

constexpr std::uint16_t dns_port = 53;
constexpr std::string_view postgres_socket = ".s.PGSQL";

struct Address {
  std::string text;
  std::uint16_t port = 0;
  bool is_path = false;
  bool ipv4_loopback = false;  // Where our own listeners are.
  bool loopback = false;
};

// Nothing for a family that cannot leave the kernel.
std::optional<Address> address_in(const sockaddr_storage& storage, std::size_t size) {
  std::array<char, INET6_ADDRSTRLEN> host{};
  Address address;
  if (storage.ss_family == AF_UNIX) {
    const char* const path = reinterpret_cast<const sockaddr_un&>(storage).sun_path;
    address.text = *path != 0 ? path : "@" + std::string(path + 1, std::max(size, 3UL) - 3);
    address.is_path = true;
    return address;
  }
  if (storage.ss_family == AF_INET) {
    const auto& ipv4 = reinterpret_cast<const sockaddr_in&>(storage);
    inet_ntop(AF_INET, &ipv4.sin_addr, host.data(), host.size());
    address.port = ntohs(ipv4.sin_port);
  } else if (storage.ss_family == AF_INET6) {
    const auto& ipv6 = reinterpret_cast<const sockaddr_in6&>(storage);
    inet_ntop(AF_INET6, &ipv6.sin6_addr, host.data(), host.size());
    address.port = ntohs(ipv6.sin6_port);
  } else {
    return std::nullopt;
  }
  std::string_view name = host.data();
  if (name.starts_with("::ffff:")) name.remove_prefix(std::strlen("::ffff:"));
  address.ipv4_loopback = name == "127.0.0.1" || name == "0.0.0.0";
  address.loopback = address.ipv4_loopback || name == "::1" || name == "::";
  const bool bracketed = name.find(':') != std::string_view::npos;
  address.text =
      fmt::format("{}{}{}:{}", bracketed ? "[" : "", name, bracketed ? "]" : "", address.port);
  return address;
}

bool is_datagram_socket(SystemCall& call) {
  const std::string path = fmt::format("/proc/{}/fd/{}", call.thread, call.argument(0));
  std::array<char, 32> protocol{};
  getxattr(path.c_str(), "system.sockprotoname", protocol.data(), protocol.size() - 1);
  return std::string_view(protocol.data()).starts_with("UDP");
}

// Libraries try these, and do without them.
bool is_optional_socket(std::string_view path) {
  constexpr std::array<std::string_view, 7> folders = {
      "/var/run/nscd/", "/run/nscd/",    "/run/systemd/", "/run/dbus/",
      "/run/uuidd/",    "/var/lib/sss/", "/dev/log"};
  return std::ranges::any_of(folders, [&](auto folder) { return path.starts_with(folder); });
}

// The service would do without it outside lockstep too.
bool is_absent_socket(std::string_view path) {
  std::error_code ignored;
  return path.starts_with('/') && path.find(postgres_socket) == path.npos &&
         !std::filesystem::exists(path, ignored);
}

std::string cure_for(const Address& address) {
  static const std::map<std::uint16_t, std::string_view> unproxied = {
      {25, "a mail server"}, {587, "a mail server"}, {1433, "SQL Server"}, {3306, "MySQL"},
      {4222, "NATS"},        {5672, "RabbitMQ"},     {9092, "Kafka"},      {9200, "Elasticsearch"},
      {11211, "memcached"},  {27017, "MongoDB"}};
  if (address.port == 5432 || address.text.find(postgres_socket) != std::string::npos)
    return R"(For PostgreSQL, put "postgresql" in service.uses and connect to $DATABASE_URL)";
  if (address.port == 6379)
    return R"(For Redis, put "redis" in service.uses and connect to $REDIS_URL)";
  if (const auto known = unproxied.find(address.port); known != unproxied.end()) {
    return fmt::format(
        "That looks like {}, and lockstep proxies only PostgreSQL, Redis and the provider. Turn it "
        "off through service.env, or use `lastseat drive`",
        known->second);
  }
  return "It may reach only $DATABASE_URL, $REDIS_URL, $PROVIDER_URL and api.stripe.com. Turn "
         "the rest off through service.env";
}

}  // namespace

bool NetworkGuard::examine(SystemCall& call) {
  bool allowed = true;
  const long number = call.number();
  if (number == SYS_bind || number == SYS_connect) {
    allowed = allows(call, call.argument(1), call.argument(2));
  } else if (number == SYS_sendto) {
    allowed = allows(call, call.argument(4), call.argument(5));
  } else if (number == SYS_sendmsg || number == SYS_sendmmsg) {
    const auto count = number == SYS_sendmsg ? 1 : static_cast<std::uint16_t>(call.argument(2));
    for (int index = 0; index < count && allowed; ++index) {
      const auto message = call.read<msghdr>(call.argument(1) + index * sizeof(mmsghdr));
      if (!message || message->msg_name == nullptr) continue;
      allowed =
          allows(call, reinterpret_cast<std::uint64_t>(message->msg_name), message->msg_namelen);
    }
  } else {
    return false;
  }
  if (!allowed) call.skip(-ECONNREFUSED);
  return true;
}

bool NetworkGuard::allows(SystemCall& call, std::uint64_t address_at, std::size_t size) {
  sockaddr_storage storage{};
  size = std::min<std::size_t>(static_cast<socklen_t>(size), sizeof(sockaddr_un));
  if (!call.read(address_at, &storage, size)) return false;
  const std::optional<Address> address = address_in(storage, size);
  if (!address) return true;
  if (call.number() == SYS_bind) {
    if (address->is_path) bound_paths_.insert(address->text);
    if (address->port != 0) bound_ports.insert(address->port);
    return true;
  }
  if (address->is_path) {
    if (bound_paths_.contains(address->text)) return true;
    if (is_optional_socket(address->text)) return false;
    if (is_absent_socket(address->text)) {
      warn_once(fmt::format("the service dialled {}, which is not there", address->text));
      return false;
    }
  } else if (address->loopback && bound_ports.contains(address->port)) {
    return true;
  } else if (address->port == dns_port) {
    looked_up = true;
    warn_once(fmt::format("the service {}", refused_look_up));
    return false;
  } else if (is_datagram_socket(call)) {
    // Resolvers connect such a socket, and send nothing, to learn which addresses have a route.
    if (call.number() != SYS_connect)
      warn_once(fmt::format("the service sent a datagram to {}, and was refused", address->text));
    return false;
  } else if (address->ipv4_loopback && address->port == 443 && https_port != 0) {
    // The port is at the same place in both families' addresses.
    const std::uint16_t port = htons(https_port);
    call.write(address_at + offsetof(sockaddr_in, sin_port), &port, sizeof port);
    ++given[https_port];
    return true;
  } else if (address->loopback && given.contains(address->port)) {
    given[address->port] += address->ipv4_loopback ? 1 : 0;
    return address->ipv4_loopback;
  }
  if (refused_stream_.empty())
    refused_stream_ =
        fmt::format("dialled {}, and was refused. {}", address->text, cure_for(*address));
  return false;
}

void NetworkGuard::throw_if_dialled(std::string_view who) const {
  if (!refused_stream_.empty()) throw traces::BadInput(fmt::format("{} {}", who, refused_stream_));
}

}  // namespace lastseat::sim::lockstep
