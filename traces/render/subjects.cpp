#include "traces/render/subjects.hpp"

#include <optional>

#include "traces/support/hash.hpp"

namespace lastseat::traces {
namespace {

Subject own_subject(const Event& event) {
  Subject subject{event.buyer == 0 && is_buyer(event.actor) ? event.actor.number : event.buyer,
                  event.booking};
  if (event.route != Route::seat_map) subject.seats = event.seats;
  if (event.route == Route::hold) subject.quantity = event.quantity;
  return subject;
}

void fill_in(Subject& subject, const Subject& from) {
  if (subject.buyer == 0) subject.buyer = from.buyer;
  if (subject.booking == 0) subject.booking = from.booking;
  if (subject.seats.empty()) subject.seats = from.seats;
  if (subject.quantity == 0) subject.quantity = from.quantity;
}

// Two buyers may choose the same idempotency key.
std::uint64_t own_key(const Event& event) { return hash_of(event.key, event.buyer); }

std::optional<std::pair<Kind, std::uint64_t>> telling_of(const Event& event) {
  if (event.kind == Kind::ticket_issued || event.kind == Kind::ticket_voided) {
    return std::pair(event.kind, static_cast<std::uint64_t>(event.ticket));
  }
  if (event.kind == Kind::answered && event.route == Route::hold && event.status == 201) {
    return std::pair(event.kind, static_cast<std::uint64_t>(event.booking));
  }
  const bool keyed = event.kind == Kind::webhook_sent || event.kind == Kind::delivered ||
                     (event.kind == Kind::asked && event.route == Route::hold);
  if (keyed && event.key != 0) return std::pair(event.kind, own_key(event));
  return std::nullopt;
}

}  // namespace

Subjects::Subjects(std::span<const Event> events) {
  for (const Event& event : events) {
    const Subject subject = own_subject(event);
    const bool begins = event.kind == Kind::asked || event.kind == Kind::webhook_sent ||
                        event.kind == Kind::delivered;
    if (event.task != 0 && begins) requests_.emplace(event.task, &event);
    if (event.task != 0 && (begins || event.kind == Kind::answered))
      fill_in(tasks_[event.task], subject);
    if (event.booking != 0) fill_in(bookings_[event.booking], subject);
    if (event.payment != 0) payments_.emplace(event.payment, payments_.size() + 1);
    if (const auto telling = telling_of(event)) first_tellings_.emplace(*telling, &event);
  }
  follow_keys(events);
}

// A hold that got no answer is about the booking that its retry was told of, and a delivery is
// about whatever its publisher was.
void Subjects::follow_keys(std::span<const Event> events) {
  std::map<std::uint64_t, Subject> by_key;
  for (const Event& event : events) {
    const bool tells =
        event.kind == Kind::published || (event.route == Route::hold && event.booking != 0);
    if (tells && event.key != 0) fill_in(by_key[own_key(event)], of(event));
  }
  for (const auto& [task, request] : requests_) {
    if (const auto found = by_key.find(own_key(*request)); found != by_key.end())
      fill_in(tasks_[task], found->second);
  }
}

Subject Subjects::of(const Event& event) const {
  Subject subject = own_subject(event);
  if (const auto task = tasks_.find(event.task); task != tasks_.end())
    fill_in(subject, task->second);
  if (const auto found = bookings_.find(subject.booking); found != bookings_.end())
    fill_in(subject, found->second);
  return subject;
}

const Event* Subjects::request_of(const Event& event) const {
  const auto found = requests_.find(event.task);
  return found == requests_.end() ? nullptr : found->second;
}

std::size_t Subjects::payment_number(std::uint64_t payment) const {
  const auto found = payments_.find(payment);
  return found == payments_.end() ? 0 : found->second;
}

bool Subjects::repeats(const Event& event) const {
  const auto telling = telling_of(event);
  return telling && first_tellings_.at(*telling) != &event;
}

}  // namespace lastseat::traces
