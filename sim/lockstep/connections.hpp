#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "impl/http/http_message.hpp"
#include "sim/lockstep/link.hpp"

namespace lastseat::sim::lockstep {

// One HTTP request to the service.
struct Exchange {
  Name name;
  std::uint64_t task = 0;
  bool recorded = false;
  impl::live::HttpRequest request;
  std::function<void(impl::live::HttpResponse)> on_response;
};

// What the load balancer answers for an instance that is gone.
impl::live::HttpResponse bad_gateway();

// Far more than a job has cause to take, even one that catches up on a leap's worth of turns.
inline constexpr std::uint32_t most_restless_steps = 20'000;
[[noreturn]] void refuse_restless(std::string_view who);

// Makes the link for a connection that a machine has made to one of its listeners.
using LinkMaker = std::function<std::shared_ptr<Link>(Endpoint&, Socket)>;

struct Peers {
  LinkMaker postgres;  // Each is empty if the service does not use it.
  LinkMaker redis;
  LinkMaker provider;
};

// The connections of one process group, and what they carry at the end of each of its steps.
class Connections {
 public:
  Connections(Endpoint& endpoint, ProcessGroup& group, const Peers& peers, Name name);

  const Installation::Ports& ports() const { return ports_; }
  // The request is answered 502 if nothing listens.
  void send(Exchange exchange, std::shared_ptr<Work> work);
  // Lets the group come to rest, passes on its answers, and sends its calls on their way.
  void collect(const std::shared_ptr<Work>& woken, const Link* waking);
  // For when the group is gone. Its requests get 502.
  void cut();

  // Whether a request or a lock is waiting for the group to go on.
  bool is_awaited() const;
  bool is_stuck() const;

  Attribution attribution;

 private:
  struct Door {
    Listener listener;
    LinkMaker make_link;
  };
  struct Served {
    Exchange exchange;
    std::shared_ptr<Work> work;
    Socket socket;
  };
  using Calls = std::vector<std::pair<Link*, Call*>>;

  void accept(Door& door);
  // Each returns whether it may have woken the group.
  bool read(Calls& calls);
  bool read_response(Served& served);

  Endpoint& endpoint_;
  ProcessGroup& group_;
  std::deque<Door> doors_;
  Installation::Ports ports_;
  std::vector<std::shared_ptr<Link>> links_;
  std::deque<Served> served_;
};

}  // namespace lastseat::sim::lockstep
