#include "impl/live/adapters/amqp_channel.hpp"

#include <amqp_tcp_socket.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/time.h>

#include "impl/live/net/http_client.hpp"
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

AmqpChannel::AmqpChannel(const Url& url, bool heartbeats) : state_(amqp_new_connection()) {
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
  // Without this, a consumer whose queue is deleted would wait in silence for ever.
  amqp_table_entry_t notify{amqp_cstring_bytes("consumer_cancel_notify"),
                            {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
  amqp_table_entry_t capabilities{amqp_cstring_bytes("capabilities"),
                                  {AMQP_FIELD_KIND_TABLE, {.table = {1, &notify}}}};
  const amqp_table_t properties{1, &capabilities};
  check(amqp_login_with_properties(state_.get(), virtual_host.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE,
                                   heartbeats ? heartbeat_seconds : 0, &properties,
                                   AMQP_SASL_METHOD_PLAIN, guest ? "guest" : url.user.c_str(),
                                   guest && url.password.empty() ? "guest" : url.password.c_str()));
  amqp_channel_open(state_.get(), only_channel);
  check_last_call();
  amqp_confirm_select(state_.get(), only_channel);
  check_last_call();
}

void AmqpChannel::check_last_call() { check(amqp_get_rpc_reply(state_.get())); }

bool AmqpChannel::is_alive() const { return !has_hung_up(amqp_get_sockfd(state_.get())); }

void AmqpChannel::declare(const std::string& queue) {
  amqp_queue_declare(state_.get(), only_channel, bytes_of(queue), /*passive=*/0, /*durable=*/1,
                     /*exclusive=*/0, /*auto_delete=*/0, amqp_empty_table);
  check_last_call();
}

void AmqpChannel::publish(const std::string& queue, const std::string& body) {
  amqp_maybe_release_buffers(state_.get());
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG;
  properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  // A message with no queue to go to is confirmed too, but `mandatory` has it returned first.
  check(amqp_basic_publish(state_.get(), only_channel, amqp_empty_bytes, bytes_of(queue),
                           /*mandatory=*/1, /*immediate=*/0, &properties, bytes_of(body)));
  const timeval patience = to_timeval(broker_patience);
  amqp_frame_t frame{};
  check(amqp_simple_wait_frame_noblock(state_.get(), &frame, &patience));
  if (frame.frame_type != AMQP_FRAME_METHOD) throw Unavailable("the broker sent no confirmation");
  if (frame.payload.method.id != AMQP_BASIC_ACK_METHOD) unexpected(frame.payload.method);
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
