#include "sim/lockstep/connections.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <poll.h>

#include "impl/http/http_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim::lockstep {

using impl::live::HttpResponse;

void refuse_restless(std::string_view who) {
  throw traces::BadInput(
      fmt::format("{} never comes to rest: it has made {} calls with nobody asking. Lockstep moves "
                  "the clock on only when the service waits, so a loop that polls or retries must "
                  "sleep a millisecond or more",
                  who, traces::with_commas(most_restless_steps / 2)));
}

HttpResponse bad_gateway() { return {502, {}, R"({"error":"bad_gateway"})"}; }

Connections::Connections(Endpoint& endpoint, ProcessGroup& group, const Peers& peers, Name name)
    : attribution(name), endpoint_(endpoint), group_(group) {
  const auto open_door = [&](const LinkMaker& make_link) -> std::uint16_t {
    return make_link ? doors_.emplace_back(Door{{}, make_link}).listener.port() : 0;
  };
  ports_ = {unused_port(), open_door(peers.postgres), open_door(peers.redis),
            open_door(peers.provider)};
}

void Connections::send(Exchange exchange, std::shared_ptr<Work> work) {
  // Whatever else may be listening on that port is not ours to call.
  const bool listens = group_.guard.bound_ports.contains(ports_.own);
  Socket socket = listens ? Socket::to_port(ports_.own) : Socket();
  socket.send(bytes_of(exchange.request, fmt::format("127.0.0.1:{}", ports_.own)));
  served_.push_back({std::move(exchange), std::move(work), std::move(socket)});
}

void Connections::collect(const std::shared_ptr<Work>& woken, const Link* waking) {
  Calls calls;
  for (std::uint32_t turns = 0; turns == 0 || read(calls); ++turns) {
    if (turns == most_restless_steps) refuse_restless(group_.name());
    group_.settle();
  }
  // The order in which they were written depends on real scheduling.
  std::ranges::stable_sort(calls, {}, [](const auto& made) {
    const Call& call = *made.second;
    return std::tuple(call.label, call.arguments.size(), std::string_view(call.arguments));
  });
  std::vector<Attribution::Made> made;
  made.reserve(calls.size());
  for (const auto& [link, call] : calls) {
    // Some drivers leave a transaction open after a read, and it then passes from hand to hand.
    if (link->owner && !link->holds_locks() &&
        (!woken || (link->owner->answered && link->owner != woken)))
      link->owner = nullptr;
    made.push_back({call, link->owner, link == waking});
  }
  attribution.assign(made, woken);

  for (const auto& [link, call] : calls) link->advance();
  std::erase_if(links_, [](const auto& link) { return link->finished(); });
}

bool Connections::read(Calls& calls) {
  for (Door& door : doors_) {
    if (group_.guard.given[door.listener.port()] > 0) accept(door);
  }
  std::vector<pollfd> sockets;
  sockets.reserve(links_.size());
  for (const std::shared_ptr<Link>& link : links_)
    sockets.push_back({link->client.number(), POLLIN});
  poll(sockets.data(), sockets.size(), 0);

  bool woke = false;
  for (std::size_t at = 0; at < sockets.size(); ++at) {
    Link& link = *links_[at];
    if (sockets[at].revents != 0 || link.client.has_unsent()) {
      woke |= link.client.exchange();
      for (Call* call : link.take_calls()) calls.emplace_back(&link, call);
    }
    woke |= link.advance();
  }
  for (Served& served : served_) woke |= read_response(served);
  std::erase_if(served_, [](const Served& served) { return served.work->answered; });
  return woke;
}

// The database behind a door trusts whoever gets through, so a connection that the group did not
// make spoils all that came with it.
void Connections::accept(Door& door) {
  const auto expected =
      static_cast<std::size_t>(std::exchange(group_.guard.given[door.listener.port()], 0));
  std::vector<Socket> sockets;
  for (Socket socket; (socket = door.listener.accept()).open();)
    sockets.push_back(std::move(socket));
  if (sockets.size() > expected) {
    throw traces::BadInput(
        fmt::format("another program has connected to port {}, which is for {} alone",
                    door.listener.port(), group_.name()));
  }
  for (Socket& socket : sockets) links_.push_back(door.make_link(endpoint_, std::move(socket)));
}

bool Connections::read_response(Served& served) {
  const bool woke = served.socket.exchange();
  std::optional<HttpResponse> response;
  try {
    response = impl::live::take_response(served.socket.input, !served.socket.open());
  } catch (const std::invalid_argument& what) {
    throw traces::BadInput(
        fmt::format("{} does not answer in plain HTTP/1 on $PORT: {}", group_.name(), what.what()));
  }
  if (!response && served.socket.open()) return woke;
  if (response && response->status >= 500 && group_.guard.looked_up && served.exchange.recorded) {
    throw traces::BadInput(fmt::format("{} answered {} after it {}", group_.name(),
                                       response->status, NetworkGuard::refused_look_up));
  }
  served.socket.close();
  served.work->answered = true;
  served.exchange.on_response(response ? std::move(*response) : bad_gateway());
  return true;
}

void Connections::cut() {
  for (Served& served : std::exchange(served_, {})) {
    served.work->answered = true;
    served.exchange.on_response(bad_gateway());
  }
  for (Door& door : doors_) {
    while (door.listener.accept().open()) {
    }
  }
  // Which connection a pool gives to whom depends on the sales before.
  std::ranges::stable_sort(
      links_, {}, [](const auto& link) { return link->owner ? link->owner->name.hash : 0; });
  for (const std::shared_ptr<Link>& link : std::exchange(links_, {})) {
    link->client.reset();
    link->advance();
  }
}

bool Connections::is_awaited() const {
  return !served_.empty() || std::ranges::any_of(links_, &Link::holds_locks);
}

bool Connections::is_stuck() const {
  return is_awaited() || std::ranges::any_of(links_, &Link::is_stuck);
}

}  // namespace lastseat::sim::lockstep
