#include "sim/lockstep/lockstep_sale.hpp"

#include <algorithm>

namespace lastseat::sim::lockstep {
namespace {

Task<void> then_set(Task<void> task, bool& done) {
  co_await std::move(task);
  done = true;
}

}  // namespace

LockstepSale::LockstepSale(Cluster& cluster, Scenario scenario, RunOptions options)
    : HttpSale(std::move(scenario), std::move(options),
               {cluster.context.installation.admin_token,
                cluster.context.installation.webhook_secret, "$PROVIDER_URL"}),
      cluster_(cluster),
      opening_(cluster.context.now()) {
  cluster.context.sale = this;
}

void LockstepSale::finish(Task<void> task) {
  bool done = false;
  spawn(Name() / "set-up", 0, then_set(std::move(task), done));
  cluster_.run_until([&] { return done || ended(); });
  throw_if_set_up_wrong();
}

void LockstepSale::run(Chooser& chooser, traces::EventSink& sink) {
  finish(put_on_sale());
  cluster_.await_opening();
  opening_ = now();
  open(chooser, sink);
  cluster_.open_sale();
  director_.let_crowd_in();
  finish(direct());
}

void LockstepSale::end() {
  state_.ended = true;
  cluster_.context.kernel.kill(actors_);
}

void LockstepSale::spawn(Name name, std::uint64_t given, Task<void> task) {
  if (!ended()) cluster_.context.kernel.spawn(actors_, name, given, std::move(task));
}

Task<impl::live::HttpResponse> LockstepSale::query(
    std::string sql, std::vector<std::optional<std::string>> parameters) {
  co_await sleep(100us);
  co_return cluster_.query(sql, parameters);
}

// Each wake-up ends a leap, and so costs a round of the service's jobs. So it wakes only when the
// next phase may be due.
Task<void> LockstepSale::direct() {
  using Phase = SaleState::Phase;
  const Duration settle_for = scenario_.sale.settle_for;
  Duration found_settled{};  // The value of `settled_at` when nothing was left open.
  while (!ended()) {
    const Duration time = now() - opening_;
    director_.advance(time);
    const Duration settled_at = director_.settled_at();
    Duration due = state_.phase == Phase::selling ? director_.faults_stop_at() : settled_at;
    if (state_.phase == Phase::closing) due = time + 24h;
    if (state_.phase == Phase::settling && found_settled != settled_at && time < settled_at) {
      // Leaps give a job few rounds, so a service with money open is visited often.
      due = std::max(time, settled_at - settle_for) + settle_for / 40;
      if (time > settled_at - settle_for) {
        const std::string open_matter = co_await poller_.find_open_matter();
        if (open_matter.empty()) due = found_settled = settled_at;
      }
    }
    const Duration shortest = state_.phase == Phase::selling ? 1min : 1s;
    const Duration left = due - (now() - opening_);
    co_await sleep(left > 0s ? left : std::max(shortest, -left / 2));
  }
}

}  // namespace lastseat::sim::lockstep
