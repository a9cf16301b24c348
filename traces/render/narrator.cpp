#include "traces/render/narrator.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "traces/names.hpp"
#include "traces/render/statements.hpp"
#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

std::string seat_list(const std::vector<std::uint32_t>& seats) {
  constexpr std::size_t most_named = 6;
  std::string list;
  for (std::size_t at = 0; at < std::min(seats.size(), most_named); ++at) {
    list += (at == 0 ? "" : at + 1 == seats.size() ? " and " : ", ") + seat_name(seats[at]);
  }
  if (seats.size() > most_named) list += fmt::format(" and {} more", seats.size() - most_named);
  return list;
}

std::string buyer_of(const Subject& subject) {
  if (subject.buyer != 0) return actor_name({Role::buyer, subject.buyer});
  return subject.booking != 0 ? fmt::format("booking {}", subject.booking) : "a buyer";
}

std::string webhook_gist(std::string_view type) {
  if (type == "payment_intent.succeeded") return "paid";
  if (type == "payment_intent.payment_failed") return "declined";
  if (type == "payment_intent.canceled") return "payment cancelled";
  if (type == "payment_intent.amount_capturable_updated") return "authorised";
  return std::string(type);
}

std::string webhook_name(const Event& event, const std::string& buyer) {
  const std::string gist = webhook_gist(event.text);
  if (event.origin == Origin::own) return fmt::format("{}'s \"{}\" webhook", buyer, gist);
  return fmt::format("{} \"{}\" webhook that names {}'s booking",
                     event.origin == Origin::forged ? "a forged" : "another shop's", gist, buyer);
}

std::string status_text(const Event& event) {
  return event.text.empty() ? std::to_string(event.status)
                            : fmt::format("{} {}", event.status, event.text);
}

std::string_view note_or_text(const Event& event) {
  return event.detail && !event.detail->note.empty() ? event.detail->note : event.text;
}

}  // namespace

std::string actor_name(Actor actor) {
  if (actor.role == Role::world) return "";
  if (actor.number == stranger) return "a stranger";
  const std::string_view role = actor.role == Role::last_buyer || actor.role == Role::bot ? "buyer"
                                : actor.role == Role::redis                               ? "Redis"
                                                            : stored_name(actor.role);
  return actor.number == 0 ? std::string(role) : fmt::format("{} {}", role, actor.number);
}

std::string code_place(const Event& event) {
  return event.file.empty() ? ""
                            : printable(fmt::format("{}:{}", project_path(event.file), event.line));
}

std::string Narrator::stock(const Subject& subject) const {
  if (!subject.seats.empty()) return seat_list(subject.seats);
  if (subject.quantity > 0)
    return count_of(static_cast<std::uint64_t>(subject.quantity), terms_.counted ? "unit" : "seat");
  return subject.booking != 0 ? fmt::format("booking {}", subject.booking) : "a seat";
}

std::string Narrator::request(const Event& event) const {
  const std::string wanted = stock(subjects_.of(event));
  switch (event.route) {
    case Route::hold: return (subjects_.repeats(event) ? "asks again for " : "asks for ") + wanted;
    case Route::booking: return "looks at the booking of " + wanted;
    case Route::release: return "cancels the hold on " + wanted;
    case Route::pay: return "clicks Pay for " + wanted;
    case Route::come_back: return "returns to the shop after paying for " + wanted;
    case Route::seat_map: return "asks for the seat map";
    case Route::queue: return "asks at the waiting room";
    case Route::cancel_event: return "cancels the event";
    case Route::refund_ticket: return fmt::format("orders a refund of ticket {}", event.ticket);
    case Route::none: break;
  }
  return "sends a request";
}

std::string Narrator::answer(const Event& event) const {
  const std::string wanted = stock(subjects_.of(event));
  if (event.status == 0) return "gets no answer, and gives up waiting";
  if (event.route == Route::hold && event.status == 409)
    return fmt::format("is refused {} ({})", wanted, status_text(event));
  if (event.route == Route::pay && event.status == 402) return "is told that the card was declined";
  if (event.status >= 300)
    return fmt::format("{}, and gets {}", request(event), status_text(event));
  switch (event.route) {
    case Route::hold:
      if (terms_.no_deadlines) {
        return fmt::format("{} {}, as booking {}", terms_.no_holds ? "orders" : "holds", wanted,
                           event.booking);
      }
      return fmt::format("holds {} until {}, as booking {}", wanted, clock_time(event.deadline),
                         event.booking);
    case Route::seat_map:
      return "sees on the map that " + (event.seats.empty() ? "nothing" : seat_list(event.seats)) +
             (event.seats.size() > 1 ? " are free" : " is free");
    case Route::queue:
      return event.standing == Standing::admitted
                 ? fmt::format("is admitted from place {}, until {}", event.place,
                               clock_time(event.deadline))
                 : fmt::format("waits at place {}", event.place);
    case Route::cancel_event: return "is told that the event is cancelled";
    case Route::refund_ticket:
      return fmt::format("is told that ticket {} will be refunded", event.ticket);
    default: break;
  }
  if (event.route == Route::pay && event.standing != Standing::sold)
    return "is told that the payment has begun";
  if (event.standing == Standing::unsaid)
    return fmt::format("{}, and gets {}", request(event), status_text(event));
  return fmt::format("is told that booking {} is {}", subjects_.of(event).booking,
                     stored_name(event.standing));
}

std::string Narrator::payment_news(const Event& event) const {
  const std::string buyer = buyer_of(subjects_.of(event));
  const std::size_t payment = subjects_.payment_number(event.payment);
  switch (event.kind) {
    case Kind::payment_created:
      return fmt::format("opens payment {} of {} for {}", payment, money(event.amount), buyer);
    case Kind::charged:
      return fmt::format("charges {} {} (payment {})", buyer, money(event.amount), payment);
    case Kind::authorized:
      return fmt::format("authorises {} for {} (payment {})", money(event.amount), buyer, payment);
    case Kind::declined: return fmt::format("declines {}'s card (payment {})", buyer, payment);
    case Kind::payment_canceled: return fmt::format("cancels {}'s payment {}", buyer, payment);
    case Kind::refunded:
      if (event.origin == Origin::reversal)
        return fmt::format("sends {} back to {}, unasked by the service", money(event.amount),
                           buyer);
      if (event.origin != Origin::own)
        return fmt::format("refunds {} of another shop's payment", money(event.amount));
      return fmt::format("refunds {} to {} (payment {})", money(event.amount), buyer, payment);
    case Kind::refund_failed:
      return fmt::format("fails to pay {}'s refund of {}", buyer, money(event.amount));
    case Kind::webhook_sent:
      return fmt::format("sends {}{}", webhook_name(event, buyer),
                         subjects_.repeats(event) ? " again" : "");
    default:
      return fmt::format("gets {} to {}",
                         event.status == 0 ? "no answer" : std::to_string(event.status),
                         webhook_name(event, buyer));
  }
}

std::string Narrator::fault(const Event& event) const {
  const Subject subject = subjects_.of(event);
  // These faults are global, so they are not attributed to a request.
  const bool personal = subject.buyer != 0 && event.fault != Fault::crash &&
                        event.fault != Fault::pause && event.fault < Fault::replica_lag &&
                        event.fault != Fault::redis_loss;
  std::vector<std::string> particulars;
  if (personal) particulars.push_back(buyer_of(subject));
  if (event.detail && !event.detail->note.empty()) {
    particulars.push_back(event.detail->note);
  } else if (event.actor.role == Role::provider && event.time >= Time{} &&
             event.deadline > event.time) {
    particulars.push_back(time_span(event.deadline - event.time));
  }
  const std::string text = fmt::format("FAULT {}: {}", name_of(event.fault), event.text);
  return particulars.empty() ? text : fmt::format("{} ({})", text, fmt::join(particulars, ", "));
}

std::string Narrator::work(const Event& event, const Beat& beat) const {
  const std::string particulars = event.detail ? ", " + event.detail->note : "";
  switch (event.kind) {
    case Kind::statement: return tell_statement(event, beat);
    case Kind::lock_wait: return "waits for a lock on " + gist_of(event.text).table;
    case Kind::abandoned: return "abandons its transaction";
    case Kind::provider_called:
      return fmt::format("calls the provider: {}{}", event.text, particulars);
    case Kind::counted: return fmt::format("notes: {}{}", event.text, particulars);
    case Kind::key_claimed: return fmt::format("takes a lock: {}", note_or_text(event));
    case Kind::key_deleted: return fmt::format("deletes a key: {}", note_or_text(event));
    case Kind::published: return fmt::format("publishes to \"{}\"", event.text);
    case Kind::delivered:
      return fmt::format("gets a message from \"{}\"{}", event.text,
                         subjects_.repeats(event) ? " again" : "");
    case Kind::shed: return "refuses the request to shed load";
    case Kind::service_error: return fmt::format("fails: {}", event.text);
    default: return fmt::format("tells Redis: {}", note_or_text(event));
  }
}

std::string Narrator::behalf(const Event& event) const {
  const Event* began = subjects_.request_of(event);
  const Subject subject = subjects_.of(event);
  if (began != nullptr && began->actor.role == Role::organiser) return "for the organiser";
  if (began != nullptr && began->origin != Origin::own)
    return began->origin == Origin::forged ? "on a forged webhook" : "on another shop's webhook";
  if (began != nullptr && began->kind == Kind::webhook_sent)
    return fmt::format("on {}'s webhook", buyer_of(subject));
  if (subject.buyer != 0) return "for " + buyer_of(subject);
  return began == nullptr && event.task != 0 ? "in a job" : "";
}

std::string Narrator::what(const Event& event, const Beat& beat) const {
  std::string text = deed(event, beat) + (event.second_event ? " (second event)" : "");
  if (!beat.remark.empty()) text += fmt::format(" [{}]", beat.remark);
  return beat.harmful ? text + " [the harmful write]" : text;
}

std::string Narrator::lapse(const Event& grant) const {
  const Subject subject = subjects_.of(grant);
  return fmt::format("{}'s hold on {} expires", buyer_of(subject), stock(subject));
}

std::string Narrator::deed(const Event& event, const Beat& beat) const {
  const auto ticket = [&] {
    return fmt::format("ticket {}{}", event.ticket,
                       event.seats.empty() ? "" : " for " + seat_list(event.seats));
  };
  const auto holder = [&] { return buyer_of(subjects_.of(event)); };
  const bool by_service = event.actor.role == Role::instance || event.actor.role == Role::world;
  const std::string_view again = subjects_.repeats(event) ? " again" : "";
  switch (event.kind) {
    case Kind::asked: return printable(request(event));
    case Kind::answered: return printable(answer(event));
    case Kind::ticket_issued:
      return by_service ? fmt::format("gives {} {}{}", holder(), ticket(), again)
                        : fmt::format("gets {}{}", ticket(), again);
    case Kind::ticket_voided:
      return by_service ? fmt::format("voids {}'s {}", holder(), ticket())
                        : fmt::format("loses {}", ticket());
    case Kind::payment_created:
    case Kind::authorized:
    case Kind::charged:
    case Kind::declined:
    case Kind::payment_canceled:
    case Kind::refunded:
    case Kind::refund_failed:
    case Kind::webhook_sent:
    case Kind::webhook_answered: return printable(payment_news(event));
    case Kind::alerted:
      return printable(fmt::format("alerts an operator about {}: {}", holder(), event.text));
    case Kind::left: return "leaves";
    case Kind::faults_stopped: return "no more faults will fire";
    case Kind::last_call: return "every deadline has passed; fresh buyers come for what is left";
    case Kind::drained: return "the sale is over, and nothing more will happen";
    case Kind::stuck: return printable(fmt::format("the sale cannot finish: {}", event.text));
    case Kind::fault: return printable(fault(event));
    case Kind::restarted: return "restarts, with empty memory";
    default:
      return printable(behalf(event) + (behalf(event).empty() ? "" : ", ") + work(event, beat));
  }
}

}  // namespace lastseat::traces
