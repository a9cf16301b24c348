#pragma once

#include <cstdint>
#include <memory>

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

// One person's visit, from arrival until their last browser tab is done. With every choice at zero
// they come as the sale opens, ask for the first seat and pay at once.
class Buyer : public std::enable_shared_from_this<Buyer> {
 public:
  // `identity` names their choices, and `number` is what the history calls them.
  // `present` counts the buyers who have not left. Their visit begins after `delay`.
  static void start(const Shop& shop, std::uint32_t identity, std::uint32_t number,
                    std::uint32_t& present, Duration delay);

  Buyer(const Shop& shop, std::uint32_t identity, std::uint32_t number, std::uint32_t& present);

 private:
  // Adjacent seats that the map shows as free. Zeros if there are none.
  struct Gap {
    std::uint32_t first = 0;
    std::uint32_t length = 0;
  };

  // Runs `task` beside the buyer's other tabs. `given` is a hash of its arguments.
  template <class T>
  void open_tab(Name name, std::uint64_t given, Task<T> task, Duration after = {});
  template <class T>
  static Task<void> run_tab(std::shared_ptr<Buyer> buyer, Task<T> task);

  Task<void> visit();
  Task<void> queue(std::uint32_t poll, Instant give_up);
  Task<void> go_shopping();
  Task<void> order(std::uint32_t index);
  Task<Gap> find_gap(Name name);
  std::uint32_t group_size(Name name);
  // `serial` tells it from the buyer's other holds. `seen_free` is a seat that the map showed as
  // free, or zero.
  Task<impl::Response> hold(Name name, std::uint32_t serial, std::uint32_t count,
                            std::uint32_t seen_free);
  // Returns whether they walked away from the hold, or asked for its release.
  Task<bool> decide(Name name, impl::BookingView booking, std::int64_t units);
  Task<void> check_out(Name name, impl::BookingView booking);
  Task<void> ask_for_refund(Name name, impl::BookingId booking);

  Duration arrival();
  bool detours(Name name, const Topic& topic, std::uint32_t odds);
  // Like `detours`, but always false in an exhaustive search.
  bool sometimes(Name name, const Topic& topic, std::uint32_t odds);
  // A person's think time. It is zero in an exhaustive search, which tries every order anyway.
  Duration human(Duration duration) const { return stage_.exhaustive() ? Duration() : duration; }

  const Shop& shop_;
  Stage& stage_;
  std::uint32_t identity_;
  Name name_;
  Client client_;
  std::uint32_t& present_;
  std::uint32_t open_tabs_ = 0;
};

}  // namespace lastseat::sim
