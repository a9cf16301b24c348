#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "impl/ports/redis_command.hpp"
#include "impl/ports/sql.hpp"
#include "impl/service/api.hpp"

// Hashes of whole messages, for digests and for telling states apart.
namespace lastseat::sim {

std::uint64_t fingerprint(std::span<const impl::Value> values);
std::uint64_t fingerprint(const impl::Result& result);
std::uint64_t fingerprint(const impl::RedisCommand& command);
std::uint64_t fingerprint(const impl::RedisReply& reply);
std::uint64_t fingerprint(const impl::Payment& payment);
std::uint64_t fingerprint(const impl::Refund& refund);
std::uint64_t fingerprint(const impl::ProviderCall& call);
std::uint64_t fingerprint(const impl::ProviderReply& reply);
std::uint64_t fingerprint(const impl::Webhook& webhook);
std::uint64_t fingerprint(const impl::Ticket& ticket);
std::uint64_t fingerprint(const impl::Request& request);
std::uint64_t fingerprint(const impl::Response& response);

// How a history numbers a payment, a refund or a key that has a text id. Zero for no text.
inline std::uint64_t id_number(std::string_view id) { return id.empty() ? 0 : impl::text_hash(id); }

// `prefix` and twelve hex digits of `hash`. With a short prefix the string needs no allocation.
std::string id_text(std::string_view prefix, std::uint64_t hash);

}  // namespace lastseat::sim
