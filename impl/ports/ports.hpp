#pragma once

#include <string>

#include "impl/ports/broker.hpp"
#include "impl/ports/database.hpp"
#include "impl/ports/payments.hpp"
#include "impl/ports/redis.hpp"
#include "impl/ports/runtime.hpp"
#include "impl/ports/ticket.hpp"

namespace lastseat::impl {

class Provider {
 public:
  virtual ~Provider() = default;

  // Never throws Unavailable and never retries: silence is a reply with status 0.
  virtual Task<ProviderReply> call(ProviderCall call, Site site = Site::here()) = 0;
};

class Mailer {
 public:
  virtual ~Mailer() = default;

  // Sends a ticket, or the notice that it is void. To the outside world a ticket is valid from
  // when it is first mailed or shown until it is first mailed or shown as void.
  // Throws Unavailable when the mail may not have gone.
  virtual Task<void> send(Ticket ticket, Site site = Site::here()) = 0;
};

struct Alert {
  Label problem;
  BookingId booking{};
};

class Operator {
 public:
  virtual ~Operator() = default;

  // Throws Unavailable when nobody may have heard.
  virtual Task<void> alert(Alert alert, Site site = Site::here()) = 0;
};

// All that one instance of the service can reach.
struct Ports {
  Runtime& runtime;
  Database& database;
  Redis& redis;
  Broker& broker;
  Provider& provider;
  Mailer& mailer;
  Operator& on_call;
};

}  // namespace lastseat::impl
