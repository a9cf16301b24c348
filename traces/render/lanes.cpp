#include "traces/render/lanes.hpp"

#include <limits>

#include "traces/render/narrator.hpp"

namespace lastseat::traces {
namespace {

constexpr std::size_t most_buyer_lanes = 4;
constexpr std::uint32_t other_buyers = std::numeric_limits<std::uint32_t>::max();

std::optional<Role> service_called_by(Kind kind) {
  switch (kind) {
    case Kind::statement:
    case Kind::lock_wait:
    case Kind::abandoned: return Role::database;
    case Kind::redis_command:
    case Kind::key_claimed:
    case Kind::key_written:
    case Kind::key_deleted: return Role::redis;
    case Kind::provider_called: return Role::provider;
    case Kind::published:
    case Kind::delivered: return Role::broker;
    default: return std::nullopt;
  }
}

}  // namespace

Lanes::Lanes(const Trace& trace, std::span<const Beat> plot) {
  for (const Beat& beat : plot) {
    const Actor actor = trace.events[beat.index].actor;
    if (is_buyer(actor)) named_buyers_.insert(actor.number);
  }
  for (const Event& event : trace.events) {
    if (is_buyer(event.actor) && named_buyers_.size() < most_buyer_lanes)
      named_buyers_.insert(event.actor.number);
    if (event.task != 0 && event.actor.role == Role::instance)
      servers_.emplace(event.task, event.actor);
  }
  for (const Event& event : trace.events) {
    if (event.actor.role == Role::world) continue;
    const auto [from, to] = ends_of(event);
    lanes_.insert({{from, 0}, {to, 0}});
  }
  for (auto& [key, lane] : lanes_) {
    lane = names_.size();
    names_.push_back(key == Key(Role::buyer, other_buyers) ? "other buyers"
                                                           : actor_name({key.first, key.second}));
  }
}

Lanes::Key Lanes::key_of(Actor actor) const {
  if (!is_buyer(actor)) return {actor.role, actor.number};
  return {Role::buyer, named_buyers_.contains(actor.number) ? actor.number : other_buyers};
}

bool Lanes::shares_a_lane(Actor actor) const {
  return key_of(actor) == Key(Role::buyer, other_buyers);
}

std::pair<Lanes::Key, Lanes::Key> Lanes::ends_of(const Event& event) const {
  const Key self = key_of(event.actor);
  // A request that reached no instance stays in its sender's lane.
  const auto found = servers_.find(event.task);
  const Key server = found == servers_.end() ? self : key_of(found->second);
  if (event.kind == Kind::asked || event.kind == Kind::webhook_sent) return {self, server};
  if (event.kind == Kind::answered || event.kind == Kind::webhook_answered)
    return {event.status == 0 ? self : server, self};
  const std::optional<Role> service = service_called_by(event.kind);
  if (!service) return {self, self};
  return event.kind == Kind::delivered ? std::pair(Key(*service, 0), server)
                                       : std::pair(server, Key(*service, 0));
}

std::optional<Lanes::Arrow> Lanes::arrow_of(const Event& event) const {
  if (event.actor.role == Role::world) return std::nullopt;
  const auto [from, to] = ends_of(event);
  return Arrow{lanes_.at(from), lanes_.at(to),
               event.kind == Kind::answered || event.kind == Kind::webhook_answered};
}

}  // namespace lastseat::traces
