#pragma once

#include <array>
#include <cstdint>

#include "sim/linked/context.hpp"
#include "sim/linked/shared.hpp"

namespace lastseat::sim {

enum class Peer : std::uint8_t { database, redis, broker, provider, mail, shop };
inline constexpr std::size_t peer_count = 6;

struct Call;

// A machine that makes calls: an instance, or the outside world.
class Caller {
 public:
  explicit Caller(Actor who) : actor(who) {}
  virtual ~Caller() = default;

  // Called before a call has its effect. Returns true if the caller died before it was sent.
  virtual bool dies_before(const Call& /*call*/) { return false; }
  // Called once a call has had its effect: the place where a crash or a pause may strike.
  virtual void after_effect(const Call& /*call*/) {}
  virtual void note_commit(std::uint64_t /*task*/) {}

  // For partial-order reduction: each step on this machine reads this, and a fault writes it.
  std::uint64_t health() const { return (Name() / "machine")[actor.number].hash; }

  Actor actor;
  Process process;
  // Rises at each crash, so that calls from before the crash can be recognised.
  std::uint32_t incarnation = 0;
  std::array<Duration, peer_count> partitioned_until{};
};

// A request and its reply: two messages, either of which can be delayed or cut off.
struct Call : Shareable<Call> {
  enum class State : std::uint8_t { open, answered, reset, timed_out };

  virtual ~Call() = default;
  // Has the effect, and then or later calls Network::answer.
  virtual void arrive() = 0;
  virtual void never_arrives() {}

  bool answered() const { return state == State::answered; }
  // An event about this call, credited to the instance and the line that made it.
  Event event(Kind kind, std::string_view text) const;

  Name name;
  std::uint64_t task = 0;
  std::uint64_t content = 0;  // A hash of the request.
  impl::Site site;
  Peer peer{};
  Caller* caller = nullptr;
  std::uint32_t incarnation = 0;
  FiberId waiter;

  State state = State::open;
  bool lasting = true;  // Whether no rollback can undo its effect, once it has arrived.
  bool reply_lost = false;
  Duration reply_delay{};
  EventQueue::Handle timeout;
};

class Network {
 public:
  explicit Network(Context& context) : context_(context) {}

  void open(Call& call, Caller& caller, Peer peer, std::uint64_t kind, impl::Site site);
  void open(Call& call, Caller& caller, Peer peer, Name name);
  void send(Shared<Call> call);
  // Opens and sends a call, and waits until it is answered or given up.
  Task<void> exchange(Shared<Call> call, Caller& caller, Peer peer, std::uint64_t kind,
                      impl::Site site);

  // `reply` is a hash of what the caller is told, and `work` how long the peer took.
  void answer(Call& call, std::uint64_t reply, Duration work = {});

  // Makes the caller give up after `patience`. Otherwise only a call with a fault can time out.
  void set_timeout(Call& call, Duration patience);
  static Duration patience_for(Peer peer);

 private:
  void reach(const Shared<Call>& call);
  // Returns false if the request does not arrive now.
  bool disturb(const Shared<Call>& call, std::uint32_t form);
  void hold_up(const Shared<Call>& call, Duration delay);
  void settle(Call& call, Call::State state, std::uint64_t reply);

  Context& context_;
};

}  // namespace lastseat::sim
