#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "properties/judge.hpp"
#include "traces/event.hpp"

namespace lastseat::properties {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using traces::Event;
using traces::Fault;
using traces::Kind;
using traces::Route;
using traces::Standing;

// Writes a history by hand. Four seats cost 50.00 each and are held for ten minutes.
class History {
 public:
  using Seats = std::vector<std::uint32_t>;

  traces::Terms terms{.seats = 4, .price = 5000, .hold_for = 10min, .map_lag = 5s};
  std::vector<Event> events;

  History copy() const { return *this; }
  void wait(traces::Time time) { now_ += time; }
  void add(Event event) {
    event.time = now_;
    events.push_back(std::move(event));
  }

  Event ask(Event request) {
    request.kind = Kind::asked;
    request.task = ++last_id_;
    add(request);
    return request;
  }
  void answer(Event request, int status, Standing standing = Standing::unsaid) {
    request.kind = Kind::answered;
    request.status = status;
    request.standing = standing;
    add(std::move(request));
  }

  // For counted stock, only the number of `seats` matters.
  Event ask_hold(std::uint32_t buyer, const Seats& seats) {
    return ask({.route = Route::hold,
                .buyer = buyer,
                .key = ++last_id_,
                .quantity = terms.counted ? std::ssize(seats) : 0,
                .seats = terms.counted ? Seats() : seats});
  }
  // Answers 201, and gives the request with its booking filled in.
  Event grant(Event request) {
    if (request.booking == 0) {
      request.booking = ++last_booking_;
      request.deadline = now_ + terms.hold_for;
    }
    answer(request, 201, Standing::held);
    return request;
  }
  Event hold(std::uint32_t buyer, const Seats& seats) { return grant(ask_hold(buyer, seats)); }
  void refuse(std::uint32_t buyer, const Seats& seats, int status = 409) {
    answer(ask_hold(buyer, seats), status);
  }

  Event ask_about(const Event& order, Route route) {
    return ask({.route = route, .buyer = order.buyer, .booking = order.booking});
  }
  void release(const Event& order) {
    answer(ask_about(order, Route::release), 200, Standing::released);
  }
  void view(const Event& order, Standing standing) {
    answer(ask_about(order, Route::booking), 200, standing);
  }
  void start_paying(const Event& order) { answer(ask_about(order, Route::pay), 200); }

  void charge(const Event& order, std::int64_t amount = 0) {
    add({.kind = Kind::charged,
         .booking = order.booking,
         .payment = ++last_id_,
         .amount =
             amount != 0 ? amount : terms.price * (order.quantity + std::ssize(order.seats))});
  }
  Event refund(const Event& order, std::int64_t amount = 5000) {
    add({.kind = Kind::refunded, .booking = order.booking, .refund = ++last_id_, .amount = amount});
    return events.back();
  }
  Event issue(const Event& order, std::size_t which = 0) {
    add({.kind = Kind::ticket_issued,
         .buyer = order.buyer,
         .booking = order.booking,
         .ticket = ++last_ticket_,
         .seats = terms.counted ? Seats() : Seats{order.seats.at(which)}});
    return events.back();
  }
  // Repeats an event as another kind: a ticket as its void, or a refund as its failure.
  void follow(Event event, Kind kind) {
    event.kind = kind;
    add(std::move(event));
  }
  Event pay_for(const Event& order) {
    start_paying(order);
    charge(order);
    return issue(order);
  }
  // Gives the ticket.
  Event buy(std::uint32_t buyer, std::uint32_t seat) { return pay_for(hold(buyer, {seat})); }

  Event ask_refund_of(const Event& ticket) {
    return ask({.route = Route::refund_ticket, .booking = ticket.booking, .ticket = ticket.ticket});
  }
  Event ask_cancellation() { return ask({.route = Route::cancel_event}); }

  void fault(Fault which, traces::Time lasting = {}) {
    add({.kind = Kind::fault, .fault = which, .deadline = now_ + lasting});
  }
  void last_call() {
    wait(1h);
    add({.kind = Kind::last_call});
  }
  void drain() { add({.kind = Kind::drained}); }
  traces::Time now() const { return now_; }

  traces::Failure failure_of(const std::string& property) const {
    Judge judge(terms, {&property, 1}, Judge::Stop::at_the_end);
    for (const Event& event : events) judge.observe(event);
    return judge.failures().empty() ? traces::Failure() : judge.failures().front();
  }
  // Empty if the property holds.
  std::string verdict(const std::string& property) const { return failure_of(property).message; }
  // Whether a report would count the property as held, if it is not broken.
  bool exercises(const std::string& property) const {
    Judge judge(terms, {&property, 1}, Judge::Stop::at_the_end);
    for (const Event& event : events) judge.observe(event);
    Coverage coverage;
    judge.add_coverage_to(coverage);
    return coverage.exercised[property] > 0;
  }

 private:
  traces::Time now_{};
  std::uint64_t last_id_ = 0;
  std::int64_t last_booking_ = 0;
  std::int64_t last_ticket_ = 0;
};

}  // namespace lastseat::properties
