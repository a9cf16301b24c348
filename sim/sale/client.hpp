#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/stage/stage.hpp"

namespace lastseat::sim {

// Seat 3 is "A3", and buyer 3 is "buyer-3". Other text has the number zero.
std::string seat_code(std::uint32_t seat);
std::uint32_t seat_number(std::string_view code);
std::string user_name(std::uint32_t buyer);
std::uint32_t user_number(std::string_view user);

// The idempotency key for hold number `serial`, when all buyers use the same keys.
std::string shared_key(std::uint32_t serial);

traces::Event ticket_event(const impl::Ticket& ticket, traces::Actor actor);

// One person's browser: it sends requests, and records what was asked and what came back.
class Client {
 public:
  // `lane` picks the instance that the load balancer usually gives this person.
  Client(Stage& stage, traces::Actor actor, std::uint32_t lane, Duration patience)
      : stage_(stage), actor_(actor), lane_(lane), patience_(patience) {}

  // `about` is the booking that the history should credit, where the request does not name it.
  Task<impl::Response> send(Name name, impl::Request request, std::uint32_t lane_shift = 0,
                            impl::BookingId about = {}) const;
  // Sends again after silence, a 5xx or a 429, waiting as Retry-After says unless it is a bot's.
  Task<impl::Response> insist(Name name, impl::Request request, impl::BookingId about = {}) const;
  int attempts() const;

  // `repeats` is how often the request has been repeated already.
  Duration wait_after(const impl::Response& response, Duration otherwise,
                      std::uint32_t repeats = 0) const;
  void leave() const;
  Stage& stage() const { return stage_; }

 private:
  void record_answer(traces::Event event, const impl::Response& response) const;

  Stage& stage_;
  traces::Actor actor_;
  std::uint32_t lane_;
  Duration patience_;
};

}  // namespace lastseat::sim
