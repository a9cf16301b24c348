#include "sim/linked/mail_port.hpp"

#include "sim/sale/client.hpp"

namespace lastseat::sim {
namespace {

constexpr std::uint64_t mail_kind = impl::text_hash("mail");

}  // namespace

struct MailPort::MailCall : Call {
  MailCall(MailPort& through, Event&& news) : port(through), message(std::move(news)) {}

  void arrive() override {
    message.task = task;
    message.call = name.hash;
    message.file = site.file;
    message.line = site.line;
    port.context_.record(message);
    port.network_.answer(*this, 0);
  }

  MailPort& port;
  Event message;
};

Task<void> MailPort::send(impl::Ticket ticket, impl::Site site) {
  context_.pass_breakpoint(mail_kind);
  return post(ticket_event(ticket, owner_.actor), site);
}

Task<void> MailPort::alert(impl::Alert alert, impl::Site site) {
  context_.pass_breakpoint(mail_kind);
  return post({.kind = Kind::alerted,
               .actor = owner_.actor,
               .booking = number(alert.booking),
               .content = alert.problem.hash,
               .text = alert.problem.text},
              site);
}

Task<void> MailPort::post(Event event, impl::Site site) {
  const auto call = make_one<MailCall>(*this, std::move(event));
  call->content = traces::digest_of(call->message);
  co_await network_.exchange(call, owner_, Peer::mail, mail_kind, site);
  if (!call->answered()) throw impl::Unavailable("mail: no answer");
}

}  // namespace lastseat::sim
