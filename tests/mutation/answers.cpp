#include "tests/mutation/answers.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "sim/sale/client.hpp"

namespace lastseat::mutation {
namespace {

using impl::Request;
using impl::Response;
using Operation = impl::ProviderCall::Operation;

// In the order of Request::body.
constexpr std::array<std::string_view, 11> routes = {
    "hold",     "booking", "release",   "pay",          "return",       "webhook",
    "seat map", "queue",   "new event", "cancel event", "refund ticket"};

std::string_view route_of(const Request& request) { return routes.at(request.body.index()); }

std::string next_seat(const std::string& code) {
  return sim::seat_code(sim::seat_number(code) % 2 + 1);
}

void add_refusals(std::vector<WrongAnswer>& all) {
  for (const std::string_view route : routes) {
    if (route == "new event") continue;
    for (const int status : {404, 409, 429, 503}) {
      all.push_back(
          {.place = std::string(route),
           .what = fmt::format("always answer {}", status),
           .scenario = route == "queue" ? "waiting-room" : "default",
           .on_request = [=](Request& asked) { return route_of(asked) == route ? status : 0; }});
    }
  }
  for (const std::string_view route : {"release", "webhook", "cancel event", "refund ticket"}) {
    all.push_back(
        {.place = std::string(route),
         .what = "answer 200 and do nothing",
         .on_request = [=](Request& asked) { return route_of(asked) == route ? 200 : 0; }});
  }
}

void add_statuses(std::vector<WrongAnswer>& all) {
  struct Swap {
    std::string_view route;
    int right;
    int wrong;
  };
  for (const Swap swap : {Swap{"hold", 201, 409}, Swap{"hold", 409, 500}, Swap{"hold", 409, 404},
                          Swap{"release", 409, 200}, Swap{"release", 200, 409},
                          Swap{"pay", 200, 402}, Swap{"pay", 200, 409}, Swap{"pay", 402, 200},
                          Swap{"pay", 409, 200}, Swap{"webhook", 200, 400}}) {
    all.push_back({.place = std::string(swap.route),
                   .what = fmt::format("answer {} for {}", swap.wrong, swap.right),
                   .on_response = [=](const Request& asked, Response& answer) {
                     if (route_of(asked) == swap.route && answer.status == swap.right)
                       answer = {.status = swap.wrong};
                   }});
  }
  constexpr std::array<std::string_view, 4> standings = {"held", "sold", "released", "refunded"};
  for (std::size_t right = 0; right < standings.size(); ++right) {
    for (std::size_t wrong = 0; wrong < standings.size(); ++wrong) {
      if (wrong == right) continue;
      all.push_back({.place = "booking",
                     .what = fmt::format("say {} for {}", standings.at(wrong), standings.at(right)),
                     .on_response = [=](const Request&, Response& answer) {
                       if (answer.booking &&
                           answer.booking->status == static_cast<impl::BookingStatus>(right))
                         answer.booking->status = static_cast<impl::BookingStatus>(wrong);
                     }});
    }
  }
}

void add_deadlines(std::vector<WrongAnswer>& all) {
  for (const int seconds : {-300, -20, 20, 300}) {
    all.push_back({.place = "booking",
                   .what = fmt::format("move the deadline shown by {} s", seconds),
                   .on_response = [=](const Request&, Response& answer) {
                     if (answer.booking)
                       answer.booking->expires_at += std::chrono::seconds(seconds);
                   }});
  }
}

void add_buyers(std::vector<WrongAnswer>& all) {
  all.push_back({.place = "any route",
                 .what = "take every buyer for the same one",
                 .on_request = [](Request& asked) { return asked.user = sim::user_name(1), 0; }});
  all.push_back({.place = "mail",
                 .what = "send the ticket to another buyer",
                 .on_mail = [](impl::Ticket& ticket) { ticket.user = sim::user_name(1); }});
  all.push_back(
      {.place = "webhook", .what = "trust any signature", .on_request = [](Request& asked) {
         if (auto* webhook = std::get_if<impl::Webhook>(&asked.body)) webhook->forged = false;
         return 0;
       }});
  all.push_back({.place = "queue",
                 .what = "tell everyone that they are admitted",
                 .scenario = "waiting-room",
                 .on_response = [](const Request&, Response& answer) {
                   if (answer.queue) answer.queue->admitted = true;
                 }});
}

void add_seats(std::vector<WrongAnswer>& all) {
  all.push_back({.place = "hold", .what = "hold another seat", .on_request = [](Request& asked) {
                   auto* hold = std::get_if<impl::HoldRequest>(&asked.body);
                   if (hold != nullptr && hold->seat_codes.size() == 1)
                     hold->seat_codes[0] = next_seat(hold->seat_codes[0]);
                   return 0;
                 }});
  all.push_back(
      {.place = "hold", .what = "hold only the first seat", .on_request = [](Request& asked) {
         if (auto* hold = std::get_if<impl::HoldRequest>(&asked.body)) hold->seat_codes.resize(1);
         return 0;
       }});
  all.push_back(
      {.place = "mail",
       .what = "put another seat on the ticket",
       .on_mail = [](impl::Ticket& ticket) { ticket.seat_code = next_seat(ticket.seat_code); }});
  all.push_back({.place = "booking",
                 .what = "show no tickets",
                 .on_response = [](const Request&, Response& answer) {
                   if (answer.booking) answer.booking->tickets.clear();
                 }});
  for (const bool shown : {false, true}) {
    all.push_back({.place = "seat map",
                   .what = shown ? "show every seat as free" : "show every seat as taken",
                   .on_response = [=](const Request&, Response& answer) {
                     for (impl::SeatView& seat : answer.seats) seat.available = shown;
                   }});
  }
}

void add_amounts(std::vector<WrongAnswer>& all) {
  for (const Operation operation : {Operation::create_payment, Operation::create_refund}) {
    for (const int change : {-1, 1}) {
      all.push_back({.place = operation == Operation::create_payment ? "charge" : "refund",
                     .what = change < 0 ? "one cent less" : "one cent more",
                     .on_call = [=](impl::ProviderCall& call) {
                       if (call.operation == operation)
                         call.amount = impl::Money{number(call.amount) + change};
                     }});
    }
  }
}

}  // namespace

const std::vector<WrongAnswer>& wrong_answers() {
  static const std::vector<WrongAnswer> table = [] {
    std::vector<WrongAnswer> all;
    for (const auto add :
         {add_refusals, add_statuses, add_deadlines, add_buyers, add_seats, add_amounts})
      add(all);
    return all;
  }();
  return table;
}

}  // namespace lastseat::mutation
