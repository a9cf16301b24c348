#include "impl/adapters/amqp_channel.hpp"

#include <array>

#include <amqp_tcp_socket.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "impl/ports/patience.hpp"

namespace lastseat::impl::live {

namespace {

constexpr amqp_channel_t only_channel = 1;
constexpr int heartbeat_seconds = 10;

timeval to_timeval(Duration span) { return {span.count() / 1'000'000, span.count() % 1'000'000}; }

amqp_bytes_t bytes_of(const std::string& text) {
  return {text.size(), const_cast<char*>(text.data())};
}

std::string text_of(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

[[noreturn]] void unexpected(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    throw Unavailable(text_of(static_cast<amqp_connection_close_t*>(method.decoded)->reply_text));
  }
  if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
    throw Unavailable(text_of(static_cast<amqp_channel_close_t*>(method.decoded)->reply_text));
  }
  throw Unavailable(std::string("the broker sent ") + amqp_method_name(method.id));
}

void check(int status) {
  if (status != AMQP_STATUS_OK) throw Unavailable(amqp_error_string2(status));
}

void check(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) unexpected(reply.reply);
  if (reply.reply_type != AMQP_RESPONSE_NORMAL) {
    throw Unavailable(amqp_error_string2(reply.library_error));
  }
}

}  // namespace

AmqpChannel::AmqpChannel(const Url& url) : state_(amqp_new_connection(), amqp_destroy_connection) {
  amqp_socket_t* const socket = state_ ? amqp_tcp_socket_new(state_.get()) : nullptr;
  if (socket == nullptr) throw Unavailable("out of memory");
  const timeval patience = to_timeval(broker_patience);
  if (amqp_socket_open_noblock(socket, url.host.c_str(), url.port, &patience) != AMQP_STATUS_OK) {
    throw Unavailable("cannot connect to " + url.authority());
  }
  // A broker that is short of disk stops reading, and rabbitmq-c would wait to write for ever.
  const unsigned milliseconds = broker_patience / std::chrono::milliseconds(1);
  setsockopt(amqp_get_sockfd(state_.get()), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds,
             sizeof(milliseconds));
  check(amqp_set_handshake_timeout(state_.get(), &patience));
  check(amqp_set_rpc_timeout(state_.get(), &patience));

  const std::string virtual_host = url.path.size() > 1 ? percent_decode(url.path.substr(1)) : "/";
  const bool guest = url.user.empty();
  // Without these, a consumer whose queue is deleted and a blocked publisher are told nothing.
  const amqp_field_value_t yes{AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}};
  std::array notices{amqp_table_entry_t{amqp_cstring_bytes("consumer_cancel_notify"), yes},
                     amqp_table_entry_t{amqp_cstring_bytes("connection.blocked"), yes}};
  amqp_table_entry_t capabilities{
      amqp_cstring_bytes("capabilities"),
      {AMQP_FIELD_KIND_TABLE, {.table = {static_cast<int>(notices.size()), notices.data()}}}};
  const amqp_table_t properties{1, &capabilities};
  check(amqp_login_with_properties(state_.get(), virtual_host.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE,
                                   heartbeat_seconds, &properties, AMQP_SASL_METHOD_PLAIN,
                                   guest ? "guest" : url.user.c_str(),
                                   guest && url.password.empty() ? "guest" : url.password.c_str()));
  amqp_channel_open(state_.get(), only_channel);
  check_last_call();
  amqp_confirm_select(state_.get(), only_channel);
  check_last_call();
}

void AmqpChannel::check_last_call() { check(amqp_get_rpc_reply(state_.get())); }

// False if none came in time.
bool AmqpChannel::take_frame(Duration patience) {
  amqp_maybe_release_buffers(state_.get());
  const timeval timeout = to_timeval(patience);
  amqp_frame_t frame{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &timeout);
  if (status == AMQP_STATUS_TIMEOUT) return false;
  check(status);
  if (frame.frame_type != AMQP_FRAME_METHOD) throw Unavailable("the broker sent a stray frame");
  const amqp_method_t& method = frame.payload.method;
  if (method.id == AMQP_BASIC_ACK_METHOD) {
    unconfirmed_ = false;
  } else if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    blocked_ = "it blocks publishers: " +
               text_of(static_cast<amqp_connection_blocked_t*>(method.decoded)->reason);
  } else if (method.id == AMQP_CONNECTION_UNBLOCKED_METHOD) {
    blocked_.clear();
  } else {
    unexpected(method);
  }
  return true;
}

void AmqpChannel::attend() {
  while (take_frame(Duration{})) {
  }
}

bool AmqpChannel::await_confirmation() {
  while (unconfirmed_ && blocked_.empty()) {
    if (!take_frame(broker_patience)) throw Unavailable("the broker sent no confirmation in time");
  }
  return blocked_.empty();
}

void AmqpChannel::declare(const std::string& queue) {
  amqp_queue_declare(state_.get(), only_channel, bytes_of(queue), /*passive=*/0, /*durable=*/1,
                     /*exclusive=*/0, /*auto_delete=*/0, amqp_empty_table);
  check_last_call();
}

bool AmqpChannel::publish(const std::string& queue, const std::string& body) {
  // A late confirmation of an earlier, blocked message must not be taken for this one's.
  if (!await_confirmation()) return false;
  if (declared_.insert(queue).second) declare(queue);
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG;
  properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  // A message with no queue to go to is confirmed too, but `mandatory` has it returned first.
  check(amqp_basic_publish(state_.get(), only_channel, amqp_empty_bytes, bytes_of(queue),
                           /*mandatory=*/1, /*immediate=*/0, &properties, bytes_of(body)));
  unconfirmed_ = true;
  return await_confirmation();
}

void AmqpChannel::subscribe(const std::string& queue, int prefetch) {
  amqp_basic_qos(state_.get(), only_channel, 0, static_cast<std::uint16_t>(prefetch), 0);
  check_last_call();
  amqp_basic_consume(state_.get(), only_channel, bytes_of(queue), amqp_empty_bytes, /*no_local=*/0,
                     /*no_ack=*/0, /*exclusive=*/0, amqp_empty_table);
  check_last_call();
}

std::optional<AmqpChannel::Received> AmqpChannel::receive(Duration patience) {
  amqp_maybe_release_buffers(state_.get());
  const timeval timeout = to_timeval(patience);
  amqp_envelope_t envelope;
  const amqp_rpc_reply_t reply = amqp_consume_message(state_.get(), &envelope, &timeout, 0);
  if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION &&
      reply.library_error == AMQP_STATUS_TIMEOUT) {
    return std::nullopt;
  }
  check(reply);
  Received received{envelope.delivery_tag,
                    {text_of(envelope.message.body), envelope.redelivered != 0}};
  amqp_destroy_envelope(&envelope);
  return received;
}

void AmqpChannel::settle(std::uint64_t tag, bool handled) {
  check(handled ? amqp_basic_ack(state_.get(), only_channel, tag, /*multiple=*/0)
                : amqp_basic_reject(state_.get(), only_channel, tag, /*requeue=*/1));
}

}  // namespace lastseat::impl::live
