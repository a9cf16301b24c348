#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/lockstep/attribution.hpp"
#include "sim/lockstep/context.hpp"
#include "sim/lockstep/socket.hpp"

namespace lastseat::sim::lockstep {

class Link;

// A message for the service.
struct Delivery {
  Name name;  // Of the request, or of the call that it answers.
  std::shared_ptr<Work> woken;
  const Link* link = nullptr;
  std::function<void()> hand_over;
  // After a leap both a blocking call's reply and its caller's time-out are overdue.
  bool before_timers = false;
};

// The end of a link that the service's processes are at.
class Endpoint {
 public:
  virtual ~Endpoint() = default;
  virtual Actor actor() const = 0;
  // A process that is starting would die of a fault, as most do, and prove nothing by it.
  virtual bool is_up() const = 0;
  // Takes one step: hands the message over once the processes can listen, and lets them rest.
  virtual void deliver(Delivery delivery) = 0;
  virtual std::shared_ptr<Work> begin_background(std::uint64_t label) = 0;
  // Whether it crashes before the call has left, which then never arrives.
  virtual bool dies_before(Call& call) = 0;
  // Where a crash or a pause may strike. No rollback can undo a `lasting` effect.
  virtual void after_effect(const Call& call, bool lasting) = 0;
};

// A connection that the service has made to us. Its calls travel one at a time, each as two
// messages that can be delayed or cut off. A subclass speaks the protocol and has the effect.
class Link : public std::enable_shared_from_this<Link> {
 public:
  // `peer` is what stories call the other end.
  Link(Context& context, Endpoint& endpoint, Socket socket, std::string_view peer)
      : client(std::move(socket)), context_(context), endpoint_(endpoint), peer_(peer) {}
  virtual ~Link() = default;

  // Takes in the calls that `client` has read. Gives those that need a work before they can go.
  std::vector<Call*> take_calls();
  // Sends the first call on its way if it can go, or lets go of the peer once the client has left.
  // Returns whether the client has been sent anything.
  bool advance();

  bool finished() const { return finished_; }
  // Whether a call is under way that should have ended by itself.
  bool is_stuck() const { return busy_ && current().manner != Call::Manner::blocking; }
  virtual bool holds_locks() const { return false; }

  Socket client;
  std::shared_ptr<Work> owner;  // Of its open transaction.

 protected:
  // Removes the next call from `client.input`, if it is all there.
  virtual std::optional<Call> take_call() = 0;
  // Has the first call's effect, and then or later calls `reply` or `drop`.
  virtual void serve() = 0;
  virtual void hang_up() = 0;
  // How long the peer works on a call before that has its effect.
  virtual Duration service_time() const { return {}; }

  Call& current() const { return *calls_.front(); }
  bool may_fail() const;
  void reply(std::string bytes, bool lasting = false);
  // Sends what the peer has said unasked.
  void push(std::string bytes);
  // Closes the connection from the peer's side, after `last_words`.
  void drop(std::string last_words = {});
  // An event about the current call. Nothing if that is no part of the history.
  std::optional<Event> event(Kind kind) const;

  Context& context_;
  Endpoint& endpoint_;

 private:
  void reach();
  void reset_soon();
  void finish_call();
  void drop_calls_behind();
  void send_later(Duration delay, Name name, std::shared_ptr<Work> woken,
                  std::function<void()> hand_over);
  Duration latency(Name::Word way) const;

  std::string_view peer_;
  std::deque<std::shared_ptr<Call>> calls_;
  bool busy_ = false;       // The first call has left.
  bool advancing_ = false;  // The client's step is under way.
  bool has_sent_ = false;
  bool finished_ = false;
  bool doomed_ = false;       // A reset is on its way, so no further call leaves.
  Duration last_delivery_{};  // Bytes must reach the client in the order in which they were said.
};

}  // namespace lastseat::sim::lockstep
