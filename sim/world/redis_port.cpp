#include "sim/world/redis_port.hpp"

#include "sim/actors/fingerprint.hpp"
#include "traces/text.hpp"

namespace lastseat::sim {
namespace {

using Verb = impl::RedisCommand::Verb;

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

}  // namespace

struct RedisPort::RedisCall : Call {
  RedisCall(RedisPort& through, impl::RedisCommand&& sent)
      : port(through), command(std::move(sent)) {}
  void arrive() override { port.serve(*this); }

  RedisPort& port;
  impl::RedisCommand command;
  impl::RedisReply reply;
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
  co_return std::move(call->reply);
}

void RedisPort::serve(RedisCall& call) {
  enum Loss : std::uint32_t { none, restart, failover };
  const impl::RedisCommand& command = call.command;
  const bool writes = command.verb != Verb::get && command.verb != Verb::time_to_live;
  call.lasting = writes;
  context_.touch(id_number(command.key), writes);
  context_.touch(Context::all_keys, false);
  const std::uint32_t loss =
      context_.fault_at(call.name, Fault::redis_loss, writes ? failover : restart, 50);
  std::optional<redis::Store::Entry> before;
  if (loss == failover || context_.describing()) before = context_.redis.peek(command.key);

  call.reply = context_.redis.apply(command, context_.now());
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
