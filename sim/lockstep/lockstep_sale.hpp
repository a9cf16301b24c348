#pragma once

#include "sim/lockstep/cluster.hpp"

namespace lastseat::sim::lockstep {

// One sale at a cluster, on its virtual clock.
class LockstepSale final : public HttpSale {
 public:
  // It becomes the cluster's latest sale.
  LockstepSale(Cluster& cluster, Scenario scenario, RunOptions options);

  // Runs one task of its own, such as `put_on_sale`, to the end.
  void finish(Task<void> task);
  void run(Chooser& chooser, traces::EventSink& sink);
  // Sends the buyers away. The provider goes on answering.
  void end();

  Instant opening() const override { return opening_; }
  Instant now() override { return cluster_.context.now(); }
  Task<void> sleep(Duration duration) override { return cluster_.context.sleep(duration); }
  void spawn(Name name, std::uint64_t given, Task<void> task) override;

 private:
  Task<impl::live::HttpResponse> send(Sender sender, impl::live::HttpRequest request) override {
    return cluster_.send(sender, std::move(request));
  }
  Task<impl::live::HttpResponse> query(std::string sql,
                                       std::vector<std::optional<std::string>> parameters) override;
  Task<impl::live::HttpResponse> execute(std::string command,
                                         std::map<std::string, std::string> variables) override {
    return cluster_.execute(std::move(command), std::move(variables));
  }
  Task<void> direct();

  Cluster& cluster_;
  Instant opening_;
  Process actors_;
};

}  // namespace lastseat::sim::lockstep
