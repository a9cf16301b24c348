#include "sim/linked/network.hpp"

#include "impl/ports/database.hpp"
#include "impl/ports/patience.hpp"

namespace lastseat::sim {
namespace {

enum Disturbance : std::uint32_t {
  request_delayed = 1,
  reply_delayed,
  reset_before_effect,
  reset_after_effect,
  partition,
};

constexpr std::array<std::array<std::string_view, peer_count>, 5> disturbance_texts = {{
    {"a statement is delayed on its way", "a Redis command is delayed on its way",
     "a message to the broker is delayed", "a call to the provider is delayed on its way",
     "a mail is delayed on its way", "a request is delayed on its way"},
    {"the database's reply is delayed", "Redis's reply is delayed", "the broker's reply is delayed",
     "the provider's reply is delayed", "the mail server's reply is delayed",
     "the shop's reply is delayed"},
    {"the connection is reset before a statement arrives",
     "the connection is reset before a Redis command arrives",
     "the connection is reset before the broker hears",
     "the connection is reset before the provider hears",
     "the connection is reset before a mail goes",
     "the connection is reset before a request arrives"},
    {"the connection is reset after a statement was sent",
     "the connection is reset after a Redis command was sent",
     "the connection is reset after the broker heard",
     "the connection is reset after the provider heard",
     "the connection is reset after a mail went",
     "the connection is reset after a request was sent"},
    {"cut off from the database", "cut off from Redis", "cut off from the broker",
     "cut off from the provider", "cut off from the mail server", "the shop cannot be reached"},
}};

std::size_t index_of(Peer peer) { return static_cast<std::size_t>(peer); }

}  // namespace

Event Call::event(Kind kind, std::string_view text) const {
  return {.kind = kind,
          .actor = caller->actor,
          .task = task,
          .call = name.hash,
          .content = content,
          .text = text,
          .file = site.file,
          .line = site.line};
}

Duration Network::patience_for(Peer peer) {
  constexpr std::array<Duration, peer_count> patience = {impl::database_patience,
                                                         impl::redis_patience,
                                                         impl::broker_patience,
                                                         impl::provider_patience,
                                                         10s,
                                                         30s};
  return patience[index_of(peer)];
}

void Network::open(Call& call, Caller& caller, Peer peer, std::uint64_t kind, impl::Site site) {
  open(call, caller, peer, context_.kernel.next_name(kind));
  call.task = context_.kernel.current_name().hash;
  call.site = site;
}

void Network::open(Call& call, Caller& caller, Peer peer, Name name) {
  call.name = name;
  call.task = name.hash;
  call.peer = peer;
  call.caller = &caller;
  call.incarnation = caller.incarnation;
  call.waiter = context_.kernel.current();
}

void Network::send(Shared<Call> call) {
  const Call& sent = *call;
  context_.kernel.send(sent.name, sent.content, context_.latency(sent.name / "out", sent.task),
                       [this, call = std::move(call)] { reach(call); });
}

Task<void> Network::exchange(Shared<Call> call, Caller& caller, Peer peer, std::uint64_t kind,
                             impl::Site site) {
  open(*call, caller, peer, kind, site);
  send(std::move(call));
  return context_.kernel.suspend();
}

void Network::reach(const Shared<Call>& call) {
  Caller& caller = *call->caller;
  context_.touch(caller.health(), false);
  const Duration partitioned =
      caller.partitioned_until[index_of(call->peer)] - context_.kernel.now();
  if (partitioned > 0s) {
    // Each connection retransmits on its own timer, so they do not all get through at one moment.
    hold_up(call, partitioned + 1us * static_cast<int>(1 + call->name.hash % 5000));
    return;
  }
  const bool is_orphan = call->incarnation != caller.incarnation;
  if (!is_orphan && caller.dies_before(*call)) {
    call->never_arrives();
    return;
  }
  const std::uint32_t form =
      is_orphan ? 0 : context_.fault_at(call->name, Fault::network, partition, 15);
  if (form != 0 && !disturb(call, form)) return;
  call->arrive();
  if (!is_orphan) caller.after_effect(*call);
}

bool Network::disturb(const Shared<Call>& call, std::uint32_t form) {
  const bool resets = form == reset_before_effect || form == reset_after_effect;
  const Duration longest = form == partition ? 1min : context_.scenario.sale.hold_for + 1min;
  const Duration delay =
      resets ? 0s : context_.delay(call->name, patience_for(call->peer) + 1s, longest);
  // A transaction that was cut off keeps its locks until the idle-in-transaction timeout.
  context_.record_fault(Fault::network, call->caller->actor,
                        disturbance_texts.at(form - 1)[index_of(call->peer)], call->task,
                        delay + impl::Database::idle_in_transaction_timeout, delay);
  if (resets) {
    call->reply_lost = true;
    if (form == reset_before_effect) call->never_arrives();
    context_.kernel.reply(call->name / "reset", 1ms,
                          [this, call] { settle(*call, Call::State::reset, 0); });
    return form == reset_after_effect;
  }
  if (form == reply_delayed) {
    call->reply_delay = delay;
    context_.kernel.note_input(call->waiter, delay.count());
    set_timeout(*call, patience_for(call->peer));
    return true;
  }
  if (form == partition) {
    context_.touch(call->caller->health(), true);
    call->caller->partitioned_until[index_of(call->peer)] = context_.kernel.now() + delay;
  }
  hold_up(call, delay);
  return false;
}

// TCP keeps trying, so the request arrives in the end, perhaps after its sender has given up.
void Network::hold_up(const Shared<Call>& call, Duration delay) {
  set_timeout(*call, patience_for(call->peer));
  context_.kernel.event_queue().add(call->name / "late", call->content, delay, [this, call] {
    context_.touch(call->caller->health(), false);
    call->arrive();
    if (call->incarnation == call->caller->incarnation) call->caller->after_effect(*call);
  });
}

void Network::set_timeout(Call& call, Duration patience) {
  if (call.timeout.generation != 0 || call.state != Call::State::open) return;
  call.timeout = context_.kernel.event_queue().add(
      call.name / "time-out", 0, patience,
      [this, kept = Shared<Call>(&call)] { settle(*kept, Call::State::timed_out, 0); });
}

void Network::answer(Call& call, std::uint64_t reply, Duration work) {
  if (call.reply_lost) return;
  context_.touch(call.name.hash, true);
  if (call.state != Call::State::open) return;
  Action deliver = [this, kept = Shared<Call>(&call), reply] {
    settle(*kept, Call::State::answered, reply);
  };
  const Name name = call.name / "back";
  if (call.reply_delay > 0s) {
    context_.kernel.event_queue().add(name, reply, call.reply_delay, std::move(deliver));
  } else {
    context_.kernel.reply(name, work + context_.latency(name, call.task), std::move(deliver));
  }
}

void Network::settle(Call& call, Call::State state, std::uint64_t reply) {
  context_.touch(call.name.hash, true);
  if (call.state != Call::State::open) return;
  call.state = state;
  context_.kernel.event_queue().cancel(call.timeout);
  context_.kernel.note_input(call.waiter, traces::hash_of(call.name.hash, state, reply));
  context_.kernel.wake(call.waiter);
}

}  // namespace lastseat::sim
