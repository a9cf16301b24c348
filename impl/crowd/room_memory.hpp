#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "impl/crowd/admission.hpp"
#include "impl/ports/runtime.hpp"

namespace lastseat::impl {

// What a newcomer is promised: ask again after `wait`, and the place is kept for `lease` more.
struct Offer {
  Duration wait{};
  Duration lease{};
};

// What one instance has lately seen of a waiting room. It saves statements in a rush, and decides
// nobody's place: if it is lost, the database is asked.
class RoomMemory {
 public:
  RoomMemory(Runtime& runtime, EventId event) : runtime_(runtime), event_(number(event)) {}

  void note_sold_out() const { stamp("sold-out"); }
  bool just_sold_out() const { return is_fresh("sold-out"); }

  // The last place that this instance handed out.
  void note_back(std::int64_t place) const { runtime_.remember({"back", event_}, place); }
  std::int64_t back() const { return runtime_.recall({"back", event_}).value_or(0); }

  // While a long line is growing, whoever asks is probably new, and gets the same offer.
  void note_rush(const Offer& offer) const {
    stamp("rush");
    runtime_.remember({"rush-wait", event_}, offer.wait.count());
    runtime_.remember({"rush-lease", event_}, offer.lease.count());
  }
  std::optional<Offer> offer_in_rush() const {
    if (!is_fresh("rush")) return std::nullopt;
    return Offer{Duration(runtime_.recall({"rush-wait", event_}).value_or(0)),
                 Duration(runtime_.recall({"rush-lease", event_}).value_or(0))};
  }

 private:
  void stamp(Label news) const {
    runtime_.remember({news, event_}, runtime_.now().time_since_epoch().count());
  }

  // The instance's clock may have jumped either way.
  bool is_fresh(Label news) const {
    const std::optional<std::int64_t> since = runtime_.recall({news, event_});
    if (!since) return false;
    if (std::chrono::abs(runtime_.now() - Instant(Duration(*since))) < round_gap) return true;
    runtime_.remember({news, event_}, std::nullopt);
    return false;
  }

  Runtime& runtime_;
  std::int64_t event_;
};

}  // namespace lastseat::impl
