#include "sim/stage/fingerprint.hpp"

#include <type_traits>

#include "traces/support/hash.hpp"

namespace lastseat::sim {
namespace {

template <class... Fields>
std::uint64_t fields_hash(const Fields&... fields);

template <class T>
std::uint64_t field_hash(const T& field) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<std::uint64_t>(field);
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    return 0;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return impl::text_hash(field);
  } else if constexpr (std::is_same_v<T, impl::Duration>) {
    return static_cast<std::uint64_t>(field.count());
  } else if constexpr (std::is_same_v<T, impl::Instant>) {
    return field_hash(field.time_since_epoch());
  } else if constexpr (requires { field.has_value(); }) {
    return field ? fields_hash(*field) : 0;
  } else if constexpr (requires { field.index(); }) {
    return field.index() +
           16 * std::visit([](const auto& held) { return fields_hash(held); }, field);
  } else if constexpr (requires { field.begin(); }) {
    std::uint64_t hash = field.size();
    for (const auto& element : field) hash = traces::mix(hash, field_hash(element));
    return hash;
  } else if constexpr (std::is_same_v<T, impl::HoldRequest>) {
    return fields_hash(field.event, field.seat_codes, field.quantity);
  } else if constexpr (std::is_same_v<T, impl::PaymentRequest>) {
    return fields_hash(field.booking, field.payment_method);
  } else if constexpr (std::is_same_v<T, impl::BookingView>) {
    return fields_hash(field.id, field.status, field.expires_at, field.tickets);
  } else if constexpr (std::is_same_v<T, impl::SeatView>) {
    return fields_hash(field.code, field.available);
  } else if constexpr (std::is_same_v<T, impl::QueueView>) {
    return fields_hash(field.place, field.admitted, field.lease_ends);
  } else if constexpr (std::is_same_v<T, impl::NewEvent>) {
    return fields_hash(field.event, field.seat_codes, field.capacity, field.price, field.hold_for,
                       field.limit, field.release_on_decline, field.map_lag, field.room_size,
                       field.room_lease);
  } else if constexpr (requires { fingerprint(field); }) {
    return fingerprint(field);
  } else {
    const auto& [only] = field;
    return field_hash(only);
  }
}

template <class... Fields>
std::uint64_t fields_hash(const Fields&... fields) {
  return traces::hash_of(field_hash(fields)...);
}

}  // namespace

std::uint64_t fingerprint(std::span<const impl::Value> values) { return field_hash(values); }

std::uint64_t fingerprint(const impl::Result& result) {
  if (result.failure) return fields_hash(result.failure->sqlstate);
  return fields_hash(result.affected, result.cells);
}

std::uint64_t fingerprint(const impl::RedisCommand& command) {
  return fields_hash(command.verb, command.key, command.value, command.ttl, command.amount);
}

std::uint64_t fingerprint(const impl::RedisReply& reply) {
  return fields_hash(reply.number, reply.text, reply.error);
}

std::uint64_t fingerprint(const impl::Payment& payment) {
  return fields_hash(payment.id, payment.booking, payment.amount, payment.status, payment.declined);
}

std::uint64_t fingerprint(const impl::Refund& refund) {
  return fields_hash(refund.id, refund.payment, refund.booking, refund.reference, refund.amount,
                     refund.status);
}

std::uint64_t fingerprint(const impl::ProviderCall& call) {
  return fields_hash(call.operation, call.idempotency_key, call.payment, call.booking, call.amount,
                     call.payment_method, call.reference);
}

std::uint64_t fingerprint(const impl::ProviderReply& reply) {
  return fields_hash(reply.status, reply.error, reply.replayed, reply.payment, reply.refunds);
}

std::uint64_t fingerprint(const impl::Webhook& webhook) {
  return fields_hash(webhook.id, webhook.type, webhook.payment, webhook.refund) +
         (webhook.forged ? 1 : 0);
}

std::uint64_t fingerprint(const impl::Ticket& ticket) {
  return fields_hash(ticket.id, ticket.booking, ticket.user, ticket.seat_code, ticket.voided);
}

std::uint64_t fingerprint(const impl::Request& request) {
  return fields_hash(request.user, request.idempotency_key, request.body);
}

std::uint64_t fingerprint(const impl::Response& response) {
  return fields_hash(response.status, response.error, response.booking, response.payment,
                     response.seats, response.queue, response.event, response.retry_after);
}

std::string id_text(std::string_view prefix, std::uint64_t hash) {
  std::string text(prefix);
  for (int digit = 0; digit < 12; ++digit, hash >>= 4) text += "0123456789abcdef"[hash & 15];
  return text;
}

}  // namespace lastseat::sim
