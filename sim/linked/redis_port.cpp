#include "sim/linked/redis_port.hpp"

#include "sim/stage/fingerprint.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

using Verb = impl::RedisCommand::Verb;

constexpr Topic refusal_topic(Nature::timing, "redis-refusal");

enum RedisLoss : std::uint32_t { no_loss, restart, failover, out_of_memory, read_only };

constexpr std::array<std::string_view, 8> verb_names = {
    "GET", "SET", "SET NX", "DEL", "DEL IF EQUAL", "PEXPIRE", "PTTL", "INCRBY"};

std::string_view name_of(Verb verb) { return verb_names.at(static_cast<std::size_t>(verb)); }

Kind kind_of(Verb verb, const impl::RedisReply& reply) {
  if (reply.number != 1) return Kind::redis_command;
  switch (verb) {
    case Verb::set_if_absent: return Kind::key_claimed;
    case Verb::set: return Kind::key_written;
    case Verb::remove:
    case Verb::remove_if_equal: return Kind::key_deleted;
    default: return Kind::redis_command;
  }
}

std::string in_words(const impl::RedisCommand& command, const impl::RedisReply& reply) {
  std::string words = std::string(name_of(command.verb)) + ' ' + command.key;
  if (command.verb == Verb::increment) words += ' ' + std::to_string(command.amount);
  if (command.ttl) words += " for " + traces::time_span(*command.ttl);
  if (!reply.error.empty()) return words + " -> " + reply.error;
  switch (command.verb) {
    case Verb::get: return words + " -> " + reply.text.value_or("nil");
    case Verb::set:
    case Verb::set_if_absent:
      if (reply.number == 0) return words + ", but it is taken";
      return command.ttl ? words : words + ", with no expiry";
    case Verb::remove:
    case Verb::remove_if_equal:
    case Verb::expire: return reply.number == 0 ? words + ", to no effect" : words;
    default: return words + " -> " + std::to_string(reply.number);
  }
}

void restart_redis(Context& context, std::uint64_t task) {
  context.record_fault(Fault::redis_loss, {Role::redis}, "Redis restarts empty", task, 0s);
  context.touch(Context::all_keys, true);
  context.redis.clear();
}

bool takes_memory(Verb verb) {
  return verb == Verb::set || verb == Verb::set_if_absent || verb == Verb::increment;
}

// Redis's error for a write, or nothing. `loss` may start a spell of such errors.
std::string_view refusal_of(Context& context, const Call& call, Verb verb, std::uint32_t loss) {
  const Duration now = context.kernel.now();
  if (loss == out_of_memory || loss == read_only) {
    // Choice 0 refuses only this command, and is all that an exhaustive search tries.
    constexpr std::array<Duration, 3> spells = {0s, 2s, 30s};
    const Duration spell =
        spells.at(context.kernel.untimed()
                      ? 0
                      : context.choose({call.name / "spell", refusal_topic, spells.size(), 400}));
    (loss == read_only ? context.redis_read_only_until : context.redis_full_until) = now + spell;
    context.record_fault(
        Fault::redis_loss, {Role::redis},
        loss == read_only ? "a failover leaves Redis read-only" : "Redis is out of memory",
        call.task, spell, spell);
  }
  if (loss == read_only || now < context.redis_read_only_until) return "READONLY";
  const bool full = loss == out_of_memory || now < context.redis_full_until;
  return full && takes_memory(verb) ? "OOM" : "";
}

}  // namespace

struct RedisPort::RedisCall : Call {
  RedisCall(RedisPort& through, impl::RedisCommand&& sent)
      : port(through), command(std::move(sent)) {}
  void arrive() override { port.serve(*this); }

  RedisPort& port;
  impl::RedisCommand command;
  impl::RedisReply reply;
  bool refused = false;
};

void maybe_restart_redis(Context& context, Name place) {
  if (context.fault_at(place, Fault::redis_loss, 1, 30) != 0) restart_redis(context, 0);
}

Task<impl::RedisReply> RedisPort::send(impl::RedisCommand command, impl::Site site) {
  context_.pass_breakpoint(impl::text_hash(name_of(command.verb)));
  return run(make_one<RedisCall>(*this, std::move(command)), site);
}

Task<impl::RedisReply> RedisPort::run(Shared<RedisCall> call, impl::Site site) {
  call->content = fingerprint(call->command);
  co_await network_.exchange(call, owner_, Peer::redis,
                             impl::text_hash(name_of(call->command.verb)), site);
  if (!call->answered()) throw impl::Unavailable("redis: no answer");
  // As in the live adapter, OOM and READONLY mean that Redis is unavailable.
  if (call->refused) throw impl::Unavailable("redis: " + call->reply.error);
  co_return std::move(call->reply);
}

void RedisPort::serve(RedisCall& call) {
  const impl::RedisCommand& command = call.command;
  const bool writes = command.verb != Verb::get && command.verb != Verb::time_to_live;
  call.lasting = writes;
  context_.touch(id_number(command.key), writes);
  context_.touch(Context::all_keys, false);
  const std::uint32_t loss =
      context_.fault_at(call.name, Fault::redis_loss, writes ? read_only : restart, 50);
  if (writes) call.reply.error = refusal_of(context_, call, command.verb, loss);
  call.refused = !call.reply.error.empty();
  std::optional<redis::Store::Entry> before;
  if (loss == failover || context_.describing()) before = context_.redis.peek(command.key);

  if (!call.refused) call.reply = context_.redis.apply(command, context_.now());
  const std::uint64_t reply = fingerprint(call.reply);
  Event event = call.event(kind_of(command.verb, call.reply), name_of(command.verb));
  event.key = id_number(command.key);
  event.content = traces::mix(call.content, reply);
  if (context_.describing()) {
    std::string note = in_words(command, call.reply);
    if (before && before->expires && *before->expires + 1ms <= context_.now())
      note += traces::lapsed_key_remark;
    event.detail = std::make_shared<traces::Detail>(traces::Detail{.note = std::move(note)});
  }
  context_.record(event);
  network_.answer(call, reply);

  if (loss == restart) restart_redis(context_, call.task);
  if (loss == failover) {
    context_.record_fault(Fault::redis_loss, {Role::redis},
                          "a failover loses the write that Redis has just acknowledged", call.task,
                          0s);
    context_.redis.put_back(command.key, std::move(before));
  }
}

}  // namespace lastseat::sim
