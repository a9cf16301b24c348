#include "model/facts.hpp"

#include <algorithm>

#include "traces/hash.hpp"

namespace lastseat::model {

using traces::Event;
using traces::hash_of;
using traces::Kind;
using traces::Route;
using traces::Time;

namespace {

std::int64_t total_of(const std::vector<Transfer>& transfers) {
  std::int64_t total = 0;
  for (const Transfer& transfer : transfers) total += transfer.failed ? 0 : transfer.amount;
  return total;
}

std::uint64_t hash_of_transfers(const std::vector<Transfer>& transfers) {
  std::uint64_t sum = 0;
  for (const Transfer& each : transfers) sum += hash_of(each.id, each.amount, each.failed);
  return sum;
}

std::uint64_t hash_of_order(const Order& order, Time now) {
  std::uint64_t seats = 0;
  for (const std::uint32_t seat : order.seats) seats += hash_of(seat);
  std::uint64_t tickets = 0;
  for (const Ticket& each : order.tickets) {
    tickets += hash_of(each.id, each.seat, each.issued, each.voided, each.recall);
  }
  // Once the deadline has passed, it no longer matters when, or whether a release came first.
  const bool running = now < order.deadline;
  return hash_of(order.id, order.buyer, order.key, seats, order.units, order.granted,
                 order.after_last_call, running ? order.deadline.count() : 0,
                 running && order.releasing, tickets, hash_of_transfers(order.charges),
                 hash_of_transfers(order.refunds), !order.granted && order.releasing);
}

}  // namespace

std::int64_t Order::charged() const { return total_of(charges); }
std::int64_t Order::refunded() const { return total_of(refunds); }
std::int64_t Order::issued_tickets() const {
  return std::ranges::count_if(tickets, &Ticket::issued);
}
std::int64_t Order::valid_tickets() const { return std::ranges::count_if(tickets, &Ticket::valid); }
std::int64_t Order::firm_tickets() const { return std::ranges::count_if(tickets, &Ticket::firm); }

const Ticket* Order::firm_ticket_for(std::uint32_t seat) const {
  for (const Ticket& ticket : tickets) {
    if (ticket.seat == seat && ticket.firm()) return &ticket;
  }
  return nullptr;
}

void Facts::reset() {
  order_count_ = 0;
  order_by_id_.clear();
  open_requests_.clear();
  cancellation_ = Progress::unasked;
  cancellation_event_ = no_event;
  past_last_call_ = false;
  disturbed_until_ = Time::min();
  events_ = 0;
  now_ = {};
}

void Facts::pass_over(const Event& event) {
  ++events_;
  now_ = event.time;
  order_ = nullptr;
  ticket_ = nullptr;
  news_ = false;
}

void Facts::observe(const Event& event) {
  pass_over(event);
  switch (event.kind) {
    case Kind::asked: on_asked(event); break;
    case Kind::answered: on_answered(event); break;
    case Kind::ticket_issued:
    case Kind::ticket_voided: on_ticket(event); break;
    case Kind::charged:
    case Kind::refunded:
    case Kind::refund_failed: on_money(event); break;
    case Kind::declined:
      if (terms_.release_on_decline) mention(event).releasing = true;
      break;
    case Kind::fault: on_fault(event); break;
    case Kind::last_call:
      past_last_call_ = true;
      disturbed_until_ = Time::min();
      break;
    default: break;
  }
}

Order& Facts::mention(const Event& event) {
  const auto [entry, fresh] = order_by_id_.try_emplace(event.booking, order_count_);
  if (fresh && order_count_++ == orders_.size()) orders_.emplace_back();
  Order& order = orders_[entry->second];
  if (fresh) {
    order = {.index = entry->second,
             .id = event.booking,
             .seats = std::move(order.seats),
             .after_last_call = past_last_call_,
             .tickets = std::move(order.tickets),
             .charges = std::move(order.charges),
             .refunds = std::move(order.refunds)};
    order.seats.clear();
    order.tickets.clear();
    order.charges.clear();
    order.refunds.clear();
  }
  if (order.buyer == 0) order.buyer = event.buyer;
  order_ = &order;
  return order;
}

Ticket& Facts::mention_ticket(const Event& event) {
  std::vector<Ticket>& tickets = mention(event).tickets;
  const auto known = std::ranges::find(tickets, event.ticket, &Ticket::id);
  ticket_ = known != tickets.end() ? &*known : &tickets.emplace_back(Ticket{.id = event.ticket});
  if (ticket_->seat == 0 && !event.seats.empty()) ticket_->seat = event.seats.front();
  return *ticket_;
}

void Facts::on_asked(const Event& event) {
  request_ = {now_, event_index()};
  open_requests_.insert_or_assign(event.task, request_);
  if (event.route == Route::cancel_event && cancellation_ == Progress::unasked) {
    cancellation_ = Progress::asked;
    cancellation_event_ = event_index();
  }
  if (event.booking == 0 || event.route == Route::hold) return;
  Order& order = mention(event);
  if (event.route == Route::release || event.route == Route::refund_ticket) order.releasing = true;
  if (event.route == Route::refund_ticket) {
    Ticket& ticket = mention_ticket(event);
    if (ticket.recall == Progress::unasked) ticket.recall_event = event_index();
    ticket.recall = std::max(ticket.recall, Progress::asked);
  }
}

void Facts::on_answered(const Event& event) {
  request_ = {now_, no_event};
  if (const auto open = open_requests_.find(event.task); open != open_requests_.end()) {
    request_ = open->second;
    open_requests_.erase(open);
  }
  if (event.route == Route::cancel_event && succeeded(event)) cancellation_ = Progress::confirmed;
  if (event.booking == 0) return;
  Order& order = mention(event);
  if (event.route == Route::refund_ticket && succeeded(event)) {
    mention_ticket(event).recall = Progress::confirmed;
  } else if (event.route == Route::pay && event.status == 402 && terms_.release_on_decline) {
    order.releasing = true;
  } else if (event.route == Route::hold && event.status == 201 && !order.granted) {
    news_ = true;
    order.granted = true;
    order.granted_event = event_index();
    order.key = event.key;
    order.seats = event.seats;
    order.units = units_of(event);
    order.deadline = event.deadline;
  }
}

void Facts::on_ticket(const Event& event) {
  Ticket& ticket = mention_ticket(event);
  const bool issue = event.kind == Kind::ticket_issued;
  bool& known = issue ? ticket.issued : ticket.voided;
  news_ = !known;
  known = true;
  if (news_) (issue ? ticket.issued_event : ticket.voided_event) = event_index();
}

void Facts::on_money(const Event& event) {
  Order& order = mention(event);
  const bool charge = event.kind == Kind::charged;
  std::vector<Transfer>& transfers = charge ? order.charges : order.refunds;
  const std::uint64_t id = charge ? event.payment : event.refund;
  auto transfer = std::ranges::find(transfers, id, &Transfer::id);
  news_ = transfer == transfers.end();
  if (news_) transfer = transfers.insert(transfer, {id, event.amount, false, event_index()});
  if (event.kind == Kind::refund_failed) {
    transfer->failed = true;
    transfer->event = event_index();
  }
}

void Facts::on_fault(const Event& event) {
  using enum traces::Fault;
  const traces::Fault fault = event.fault;
  if (fault == crash || fault == pause || fault == network || fault == provider_error ||
      fault == redis_loss) {
    disturbed_until_ = std::max(disturbed_until_, std::max(now_, event.deadline) + aftermath);
  }
}

bool Facts::surely_holding(const Order& order) const {
  return order.granted && now_ < order.deadline && !order.releasing &&
         cancellation_ == Progress::unasked;
}

bool Facts::surely_has(const Order& order, std::uint32_t seat) const {
  if (cancellation_ != Progress::unasked) return false;
  return order.firm_ticket_for(seat) != nullptr ||
         (surely_holding(order) && std::ranges::find(order.seats, seat) != order.seats.end());
}

std::int64_t Facts::sure_units(const Order& order) const {
  if (cancellation_ != Progress::unasked) return 0;
  return std::max(order.firm_tickets(), surely_holding(order) ? order.units : 0);
}

std::uint64_t Facts::state_hash() const {
  std::uint64_t order_sum = 0;
  for (const Order& order : orders()) order_sum += hash_of_order(order, now_);
  std::uint64_t request_sum = 0;
  for (const auto& [task, open] : open_requests_) request_sum += hash_of(task, disturbed(open));
  return hash_of(order_sum, request_sum, cancellation_, past_last_call_,
                 now_ <= disturbed_until_ ? disturbed_until_.count() : -1);
}

}  // namespace lastseat::model
