#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "traces/render/plot.hpp"

namespace lastseat::traces {

// The columns of a sequence diagram, and the columns between which each event runs.
class Lanes {
 public:
  // `from` equals `to` for an event within one actor. A global event has no arrow.
  struct Arrow {
    std::size_t from = 0;
    std::size_t to = 0;
    bool reply = false;
  };

  // In a crowd, only the buyers of the `plot` and the first few others get a lane of their own.
  Lanes(const Trace& trace, std::span<const Beat> plot);

  // Buyers, then instances, then services.
  const std::vector<std::string>& names() const { return names_; }
  std::optional<Arrow> arrow_of(const Event& event) const;
  // Whether the actor is in the "other buyers" lane, so that a step must name them.
  bool shares_a_lane(Actor actor) const;

 private:
  using Key = std::pair<Role, std::uint32_t>;

  Key key_of(Actor actor) const;
  std::pair<Key, Key> ends_of(const Event& event) const;

  std::set<std::uint32_t> named_buyers_;
  std::map<std::uint64_t, Actor> servers_;  // By task.
  std::map<Key, std::size_t> lanes_;
  std::vector<std::string> names_;
};

}  // namespace lastseat::traces
