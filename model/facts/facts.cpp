#include "model/facts/facts.hpp"

#include <algorithm>

namespace lastseat::model {

namespace {

void count_request(Progress& progress, std::int32_t& requests, int sign) {
  requests += sign;
  if (progress != Progress::confirmed)
    progress = requests > 0 ? Progress::asked : Progress::unasked;
}

std::optional<std::int64_t> stated_cost(const Event& event) {
  if (event.amount == 0) return std::nullopt;
  return event.amount == traces::free_of_charge ? 0 : event.amount;
}

}  // namespace

std::vector<std::uint32_t> seats_of(const Event& hold) {
  std::vector<std::uint32_t> seats = hold.seats;
  std::ranges::sort(seats);
  seats.erase(std::unique(seats.begin(), seats.end()), seats.end());
  return seats;
}

std::int64_t units_of(const Event& hold) {
  if (hold.seats.empty()) return hold.quantity;
  return hold.seats.size() == 1 ? 1 : std::ssize(seats_of(hold));
}

std::optional<Use> Facts::use_of(const Event& event) {
  switch (event.kind) {
    case Kind::shed: return Use{.written = true};
    case Kind::asked:
    case Kind::answered:
    case Kind::webhook_sent:
    case Kind::webhook_answered: return Use{.written = was_shed(event)};
    default: return std::nullopt;
  }
}

void Facts::reset() {
  order_count_ = 0;
  order_by_id_.clear();
  open_requests_.clear();
  busy_until_ = Time::min();
  cancellation_ = Progress::unasked;
  cancellations_ = 0;
  cancellation_event_ = no_event;
  past_last_call_ = false;
  troubles_ = {};
  events_ = 0;
  now_ = {};
}

void Facts::pass_over(const Event& event) {
  ++events_;
  now_ = event.time;
  order_ = nullptr;
  order_of_another_ = nullptr;
  ticket_ = nullptr;
  news_ = false;
  reinstated_ = {};
  // Every sale's requests load the same service.
  if (event.kind == Kind::asked || event.kind == Kind::webhook_sent) open_request(event);
  if (event.kind == Kind::answered || event.kind == Kind::webhook_answered) close_request(event);
}

void Facts::observe(const Event& event) {
  pass_over(event);
  switch (event.kind) {
    case Kind::asked:
      if (!names_another_buyers_order(event)) count_undoing(event, 1);
      break;
    case Kind::answered:
      if (!names_another_buyers_order(event)) on_answered(event);
      break;
    case Kind::ticket_issued:
    case Kind::ticket_voided: on_ticket(event); break;
    case Kind::authorized:
    case Kind::charged:
    case Kind::refunded:
    case Kind::refund_failed: on_money(event); break;
    case Kind::declined:
      if (terms_.release_on_decline) mention(event).add_releases(1);
      break;
    case Kind::shed:
      if (const auto open = open_requests_.find(event.task); open != open_requests_.end())
        open->second.shed = true;
      break;
    case Kind::fault: troubles_.note(event, find_order(event.booking)); break;
    case Kind::last_call:
      past_last_call_ = true;
      troubles_ = {};
      busy_until_ = Time::min();
      break;
    default: break;
  }
}

const Order* Facts::find_order(std::int64_t booking) const {
  const auto found = order_by_id_.find(booking);
  return found == order_by_id_.end() ? nullptr : &orders_[found->second];
}

Order& Facts::mention(const Event& event) {
  const auto [entry, fresh] = order_by_id_.try_emplace(event.booking, order_count_);
  if (fresh && order_count_++ == orders_.size()) orders_.emplace_back();
  Order& order = orders_[entry->second];
  if (fresh) {
    order.clear();
    order.index = entry->second;
    order.id = event.booking;
    order.after_last_call = past_last_call_;
  }
  if (order.buyer == 0) order.buyer = event.buyer;
  order_ = &order;
  return order;
}

bool Facts::names_another_buyers_order(const Event& event) {
  if (event.buyer == 0 || event.route == Route::hold || event.route == Route::refund_ticket)
    return false;
  const Order* named = find_order(event.booking);
  if (named != nullptr && named->granted && named->buyer != 0 && named->buyer != event.buyer)
    order_of_another_ = named;
  return order_of_another_ != nullptr;
}

void Facts::change_ticket(const Event& event, const auto& change) {
  Order& order = mention(event);
  ticket_ = &order.mention_ticket(event);
  order.count(*ticket_, -1);
  change(*ticket_);
  order.count(*ticket_, 1);
}

void Facts::open_request(const Event& event) {
  request_ = {now_, event_index()};
  request_.holds = event.route == Route::hold;
  open_requests_.insert_or_assign(event.task, request_);
}

bool Facts::is_asking_to_hold(std::uint64_t task) const {
  const auto open = open_requests_.find(task);
  return open != open_requests_.end() && open->second.holds;
}

void Facts::close_request(const Event& event) {
  request_ = {now_, no_event};
  if (const auto open = open_requests_.find(event.task); open != open_requests_.end()) {
    request_ = open->second;
    open_requests_.erase(open);
  }
  request_.crowded = !open_requests_.empty() || request_.asked_at <= busy_until_;
  if (event.kind == Kind::webhook_answered && event.status != 0) return;
  // The service may go on working for someone who gave up waiting.
  busy_until_ = std::max(busy_until_, event.status == 0 ? now_ + aftermath : now_);
}

void Facts::count_undoing(const Event& event, int sign) {
  if (event.route == Route::cancel_event) {
    if (cancellation_ == Progress::unasked) cancellation_event_ = event_index();
    count_request(cancellation_, cancellations_, sign);
    if (cancellation_ != Progress::unasked) return;
    cancellation_event_ = no_event;
    reinstated_ = orders();
  }
  if (event.booking == 0 || event.route == Route::hold) return;
  Order& order = mention(event);
  if (event.route != Route::release && event.route != Route::refund_ticket) return;
  order.add_releases(sign);
  if (sign < 0) reinstated_ = {&order, 1};
  if (event.route != Route::refund_ticket) return;
  change_ticket(event, [&](Ticket& ticket) {
    if (ticket.recall == Progress::unasked) ticket.recall_event = event_index();
    count_request(ticket.recall, ticket.recalls, sign);
  });
}

void Facts::on_answered(const Event& event) {
  if (was_refused(event) && request_.asked_event != no_event) count_undoing(event, -1);
  if (event.route == Route::cancel_event && succeeded(event)) cancellation_ = Progress::confirmed;
  if (event.booking == 0) return;
  Order& order = mention(event);
  if (event.route == Route::refund_ticket && succeeded(event)) {
    change_ticket(event, [](Ticket& ticket) { ticket.recall = Progress::confirmed; });
  } else if (event.route == Route::pay && event.status == 402 && terms_.release_on_decline) {
    order.add_releases(1);
  } else if (event.route == Route::hold && event.status == 201 && !order.granted) {
    news_ = true;
    order.granted = true;
    order.granted_event = event_index();
    order.key = event.key;
    order.seats = seats_of(event);
    order.units = units_of(event);
    order.deadline = event.deadline;
    order.due = stated_cost(event);
  } else if (event.route == Route::hold && event.status == 201 &&
             request_.asked_event == no_event) {
    // An export tells of an extension by holding the booking again.
    order.deadline = std::max(order.deadline, event.deadline);
  }
}

void Facts::on_ticket(const Event& event) {
  const bool issue = event.kind == Kind::ticket_issued;
  if (issue && event.key != 0)
    mention(event).replace_ticket(static_cast<std::int64_t>(event.key), event.ticket);
  change_ticket(event, [&](Ticket& ticket) {
    if (event.amount != 0) ticket.due = stated_cost(event);
    news_ = !std::exchange(issue ? ticket.issued : ticket.voided, true);
    if (news_) (issue ? ticket.issued_event : ticket.voided_event) = event_index();
  });
}

void Facts::on_money(const Event& event) {
  const bool charge = event.kind == Kind::charged || event.kind == Kind::authorized;
  const Transfer transfer{.id = charge ? event.payment : event.refund,
                          .amount = event.amount,
                          .wrong_currency = charge && !event.text.empty() &&
                                            !terms_.currency.empty() &&
                                            event.text != terms_.currency,
                          .event = event_index()};
  if (event.kind == Kind::authorized) return void(mention(event).authorization = transfer);
  news_ = mention(event).note_transfer(event, transfer);
}

bool Facts::explains_failure(const Event& answer) const {
  return request_.shed || (was_shed(answer) && request_.crowded) ||
         troubles_.explain(answer, request_.asked_at);
}

bool Facts::surely_holding(const Order& order) const {
  return order.granted && now_ < order.deadline && !order.releasing &&
         cancellation_ == Progress::unasked;
}

bool Facts::surely_has(const Order& order, std::uint32_t seat) const {
  if (cancellation_ != Progress::unasked) return false;
  return (surely_holding(order) && order.has_seat(seat)) || order.firm_ticket_for(seat) != nullptr;
}

std::int64_t Facts::sure_units(const Order& order) const {
  if (cancellation_ != Progress::unasked) return 0;
  return std::max(order.firm_tickets(), surely_holding(order) ? order.units : 0);
}

std::uint64_t Facts::state_hash() const {
  std::uint64_t sum = 0;
  for (const Order& order : orders()) sum += order.state_hash(now_);
  for (const auto& [task, open] : open_requests_) {
    sum +=
        hash_of(task, open.shed, open.asked_at <= busy_until_, troubles_.state_hash(open.asked_at));
  }
  return hash_of(sum, cancellation_, cancellations_, past_last_call_, troubles_.state_hash(now_),
                 now_ <= busy_until_ ? busy_until_.count() : -1);
}

}  // namespace lastseat::model
