#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "impl/service/service.hpp"
#include "sim/linked/broker_port.hpp"
#include "sim/linked/connection_pool.hpp"
#include "sim/linked/instance_runtime.hpp"
#include "sim/linked/interposer.hpp"
#include "sim/linked/mail_port.hpp"
#include "sim/linked/provider_port.hpp"
#include "sim/linked/redis_port.hpp"

namespace lastseat::sim {

struct HttpCall : Call {
  impl::Request request;
  impl::Response response;
  bool has_committed = false;
};

// What all instances share.
struct SharedServices {
  Context& context;
  Network& network;
  const impl::Service& service;
  DatabaseServer& database;
  PaymentProvider& provider;
  Process& outside;
  std::function<void(std::uint64_t task)> start_outage;  // Takes every instance down for a day.
};

// One process of the service, which can crash and pause.
class Instance : public Caller {
 public:
  Instance(const SharedServices& shared, std::uint32_t number, Interposer* interposer);

  void start();
  // If `silent`, the database does not notice.
  void go_down(Duration downtime, bool silent);
  bool is_up() const { return up_; }
  bool is_serving() const { return !serving_.empty(); }
  void serve(Shared<HttpCall> call);

  std::uint64_t state_hash() const;

 private:
  bool dies_before(const Call& call) override;
  void after_effect(const Call& call) override;
  void note_commit(std::uint64_t task) override;

  Task<void> handle(Shared<HttpCall> call);
  void respond(HttpCall& call, impl::Response response);
  void report(const std::exception_ptr& exception);
  void crash(const Call& after);
  void restart_after(Duration downtime);
  void pause(const Call& after);

  Context& context_;
  Network& network_;
  const impl::Service& service_;
  std::function<void(std::uint64_t)> start_outage_;
  InstanceRuntime runtime_;
  ConnectionPool pool_;
  RedisPort redis_;
  BrokerPort broker_;
  ProviderPort provider_;
  MailPort mail_;
  impl::Ports own_ports_;
  Interposer* interposer_;
  std::shared_ptr<impl::Ports> interposed_;
  impl::Ports& ports_;
  bool up_ = true;
  std::map<std::uint64_t, Shared<HttpCall>> serving_;
};

}  // namespace lastseat::sim
