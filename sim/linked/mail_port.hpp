#pragma once

#include "impl/ports/ports.hpp"
#include "sim/linked/network.hpp"

namespace lastseat::sim {

// Tickets for buyers and alerts for operators. Each enters the history as it arrives.
class MailPort : public impl::Mailer, public impl::Operator {
 public:
  MailPort(Context& context, Network& network, Caller& owner)
      : context_(context), network_(network), owner_(owner) {}

  Task<void> send(impl::Ticket ticket, impl::Site site) override;
  Task<void> alert(impl::Alert alert, impl::Site site) override;

 private:
  struct MailCall;

  Task<void> post(Event event, impl::Site site);

  Context& context_;
  Network& network_;
  Caller& owner_;
};

}  // namespace lastseat::sim
