#include "traces/history/entries.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

// More lines than this suggest a wrong export, such as one with the event's id as the booking.
constexpr std::uint32_t most_lines_per_booking = 10'000;

bool moves_money(Kind kind) {
  return kind == Kind::charged || kind == Kind::refunded || kind == Kind::refund_failed;
}

// Fills in a line's missing members from other lines: a refund may name only its payment.
class CrossReferences {
 public:
  CrossReferences(const History& history, std::string_view source)
      : history_(history), source_(source), lines_of_booking_(history.bookings.size() + 1) {}

  void note(HistoryEntry& entry) {
    const Event& event = entry.event;
    if (event.kind == Kind::asked && !requests_.try_emplace(event.task, &entry).second) {
      refuse(entry, fmt::format("line {} has the same \"request\"; each attempt needs its own",
                                requests_.at(event.task)->line));
    }
    if (event.kind == Kind::webhook_sent && event.task != 0)
      webhooks_.try_emplace(event.task, &event);
    if (event.booking == 0 || event.origin != Origin::own) return;
    if (event.payment != 0) booking_of_payment_.try_emplace(event.payment, event.booking);
    if (event.ticket == 0) return;
    // Some services number tickets within a booking, so a ticket's number alone is not unique.
    const auto known = booking_of_ticket_.try_emplace(event.ticket, event.booking).first;
    if (known->second != event.booking) known->second = 0;
  }

  // False if the entry was folded into an earlier one.
  bool complete(HistoryEntry& entry) {
    Event& event = entry.event;
    if (event.kind == Kind::answered && entry.kind->route == Route::none) copy_request(entry);
    if (event.kind == Kind::webhook_answered) copy_webhook(event);
    if (event.booking == 0 && event.payment != 0)
      event.booking = booking_of_payment_[event.payment];
    if (event.booking == 0 && event.ticket != 0) event.booking = booking_of_ticket_[event.ticket];
    check_booking(entry);
    check_stock(entry);
    check_listed(entry);
    check_repeat(entry);
    return entry.kind->route != Route::hold || !fold_hold(entry);
  }

  // For each entry once it is the history's latest event.
  void check_extension(const HistoryEntry& entry) {
    if (entry.kind->route != Route::hold) return;
    const Event& event = history_.events.back();
    const std::size_t index = history_.events.size() - 1;
    const std::size_t earlier =
        std::exchange(latest_holds_.try_emplace(event.booking, index).first->second, index);
    const Event& before = history_.events[earlier];
    if (earlier != index && (before.seats != event.seats || before.quantity != event.quantity ||
                             before.buyer != event.buyer || before.deadline >= event.deadline))
      refuse_second_hold(entry, history_.lines[earlier]);
  }

 private:
  [[noreturn]] void refuse(const HistoryEntry& entry, std::string_view cause) const {
    throw BadInput(source_, entry.line, cause);
  }

  void copy_request(HistoryEntry& entry) const {
    Event& answer = entry.event;
    const auto found = requests_.find(answer.task);
    if (found == requests_.end()) refuse(entry, R"(no "asked" line has this "request")");
    const Event& asked = found->second->event;
    if (asked.time > answer.time)
      refuse(entry, fmt::format("this answer is earlier than its request, on line {}",
                                found->second->line));
    answer.route = asked.route;
    answer.buyer = asked.buyer;
    answer.key = asked.key;
    if (answer.booking == 0) answer.booking = asked.booking;
    if (answer.ticket == 0) answer.ticket = asked.ticket;
    if (answer.seats.empty()) answer.seats = asked.seats;
    if (answer.quantity == 0) answer.quantity = asked.quantity;
  }

  void copy_webhook(Event& answer) const {
    const auto found = webhooks_.find(answer.task);
    if (found == webhooks_.end()) return;
    const Event& sent = *found->second;
    if (answer.origin == Origin::own) answer.origin = sent.origin;
    if (answer.key == 0) answer.key = sent.key;
    if (answer.text.empty()) answer.text = sent.text;
    if (answer.payment == 0) answer.payment = sent.payment;
    if (answer.booking == 0) answer.booking = sent.booking;
  }

  void check_booking(const HistoryEntry& entry) {
    const Event& event = entry.event;
    if (event.origin != Origin::own) return;
    const bool granted = event.route == Route::hold && event.status == 201;
    const bool needed = granted || moves_money(event.kind) || event.kind == Kind::declined ||
                        event.kind == Kind::authorized || event.ticket != 0;
    if (needed && event.booking == 0)
      refuse(entry, R"("booking" is missing, and no other line settles it)");
    if (granted && !entry.has_deadline) refuse(entry, R"(a hold that was granted needs "expires")");
    if (needed &&
        ++lines_of_booking_.at(static_cast<std::size_t>(event.booking)) > most_lines_per_booking) {
      refuse(entry,
             fmt::format("one booking has more than {} lines; each order needs its own \"booking\"",
                         with_commas(most_lines_per_booking)));
    }
  }

  // A ticket or a hold without its seat would escape the properties that matter most.
  void check_stock(HistoryEntry& entry) const {
    Event& event = entry.event;
    if (event.kind != Kind::ticket_issued && event.route != Route::hold) return;
    if (history_.terms.counted) {
      if (!event.seats.empty())
        refuse(entry, R"(a sale with a "capacity" has no seats; give "quantity")");
      if (event.route == Route::hold && event.quantity == 0)
        refuse(entry, R"("quantity" is missing or zero)");
    } else if (event.seats.empty()) {
      refuse(
          entry,
          R"("seat" is missing; if the stock has no seats, give a "sale" line with a "capacity")");
    } else if (event.kind == Kind::ticket_issued && event.seats.size() > 1) {
      refuse(entry, "a ticket is for one seat; give a line for each");
    }
  }

  // An unlisted seat may be a misspelling that hides a double sale. Asking for one is harmless.
  void check_listed(const HistoryEntry& entry) const {
    const Event& event = entry.event;
    const bool given = event.kind == Kind::ticket_issued || event.status / 100 == 2;
    if (!given || history_.terms.counted) return;
    for (const std::uint32_t seat : event.seats) {
      if (seat <= history_.terms.seats) continue;
      const std::string& name = history_.seats.at(seat - 1);
      const std::string hint = suggest(name, std::span(history_.seats).first(history_.terms.seats));
      refuse(entry, fmt::format(R"(the "sale" line does not list seat "{}"{})", shortened(name, 60),
                                shortened(hint, 100)));
    }
  }

  // The judge treats lines with the same id as duplicates, so they must agree.
  void check_repeat(const HistoryEntry& entry) {
    const Event& event = entry.event;
    if (event.kind != Kind::ticket_issued && !moves_money(event.kind)) return;
    const auto [noun, id] = event.kind == Kind::ticket_issued
                                ? std::pair("ticket", static_cast<std::uint64_t>(event.ticket))
                            : event.kind == Kind::charged ? std::pair("payment", event.payment)
                                                          : std::pair("refund", event.refund);
    const std::int64_t scope = event.kind == Kind::ticket_issued ? event.booking : 0;
    const HistoryEntry& first = *told_.try_emplace({noun[0], scope, id}, &entry).first->second;
    if (first.event.seats != event.seats || first.event.booking != event.booking ||
        (moves_money(event.kind) && first.event.amount != event.amount)) {
      refuse(entry, fmt::format("line {} gives this {} another booking, seat or amount", first.line,
                                noun));
    }
  }

  [[noreturn]] void refuse_second_hold(const HistoryEntry& entry, std::size_t first_line) const {
    refuse(entry, fmt::format("line {} holds this booking too, with other times or stock; a later "
                              "line may only extend its deadline",
                              first_line));
  }

  // An export made by a SQL join has one line for each seat of a hold.
  bool fold_hold(HistoryEntry& entry) {
    const std::pair moment(entry.event.booking, entry.event.time.count());
    HistoryEntry& first = *holds_.try_emplace(moment, &entry).first->second;
    if (&first == &entry) return false;
    if (first.event.deadline != entry.event.deadline ||
        first.event.quantity != entry.event.quantity || first.event.amount != entry.event.amount)
      refuse_second_hold(entry, first.line);
    first.event.seats.insert(first.event.seats.end(), entry.event.seats.begin(),
                             entry.event.seats.end());
    return true;
  }

  const History& history_;
  std::string_view source_;
  std::vector<std::uint32_t> lines_of_booking_;
  boost::unordered_flat_map<std::uint64_t, const HistoryEntry*> requests_;
  boost::unordered_flat_map<std::uint64_t, const Event*> webhooks_;
  boost::unordered_flat_map<std::uint64_t, std::int64_t> booking_of_payment_;
  boost::unordered_flat_map<std::int64_t, std::int64_t> booking_of_ticket_;
  boost::unordered_flat_map<std::pair<std::int64_t, Time::rep>, HistoryEntry*> holds_;
  boost::unordered_flat_map<std::int64_t, std::size_t> latest_holds_;  // By booking: the event.
  boost::unordered_flat_map<std::tuple<char, std::int64_t, std::uint64_t>, const HistoryEntry*>
      told_;
};

void add_event(HistoryEntry& entry, Time opening, bool past_last_call, History& history) {
  Event& event = history.events.emplace_back(std::move(entry.event));
  history.lines.push_back(entry.line);
  event.time -= opening;
  if (entry.has_deadline) event.deadline -= opening;
  std::ranges::sort(event.seats);
  // A request that names a seat twice is a buyer's mistake, and how it was answered is judged.
  if (event.route != Route::hold || entry.kind->route == Route::hold)
    event.seats.erase(std::unique(event.seats.begin(), event.seats.end()), event.seats.end());
  event.actor.role = event.route == Route::cancel_event || event.route == Route::refund_ticket
                         ? Role::organiser
                         : entry.kind->role;
  if (event.actor.role == Role::buyer)
    event.actor = {past_last_call ? Role::last_buyer : Role::buyer, event.buyer};
}

}  // namespace

void assemble(std::deque<HistoryEntry> entries, History& history, std::string_view source) {
  CrossReferences references(history, source);
  for (HistoryEntry& entry : entries) references.note(entry);
  std::vector<std::tuple<Time, std::int64_t, std::ptrdiff_t, std::size_t>> order;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    HistoryEntry& entry = entries[index];
    if (references.complete(entry))
      order.emplace_back(entry.event.time, entry.sequence, entry.kind - line_kinds.data(), index);
  }
  std::ranges::sort(order);

  history.events.reserve(order.size());
  bool past_last_call = false;
  for (const auto& [time, sequence, rank, index] : order) {
    // Liveness properties are judged at that line, so they would miss any later event.
    if (!history.events.empty() && history.events.back().kind == Kind::drained) {
      throw BadInput(source, entries[index].line,
                     fmt::format("this is later than \"drained\", on line {}, which must come last",
                                 history.lines.back()));
    }
    past_last_call = past_last_call || entries[index].event.kind == Kind::last_call;
    add_event(entries[index], std::get<Time>(order.front()), past_last_call, history);
    references.check_extension(entries[index]);
  }
}

}  // namespace lastseat::traces
