#include "sim/lockstep/lockstep_target.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <mutex>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <sys/resource.h>

#include "sim/external/features.hpp"
#include "sim/kernel/assertion.hpp"
#include "sim/lockstep/lockstep_sale.hpp"
#include "sim/scenarios/draw.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/id_mask.hpp"

namespace lastseat::sim {
namespace {

using lockstep::Cluster;
using lockstep::Installation;
using lockstep::LockstepSale;

// About 2,000 sales, so that what the service or the stores leak cannot add up.
constexpr Duration longest_cluster_life = 2000h;

// What is learnt once about a scenario's service, for all of its targets until the program ends.
struct Acquaintance {
  std::mutex mutex;
  std::optional<Installation> installation;
  std::optional<MissingFeatures> missing;
  std::exception_ptr refusal;
};

Acquaintance& acquaintance_with(const Scenario& scenario) {
  struct Entry {
    std::string settings;
    Scenario::Service service;
    Acquaintance acquaintance;
  };
  static std::mutex mutex;
  static std::deque<Entry> entries;
  const std::scoped_lock lock(mutex);
  const std::string settings = to_toml(scenario);
  for (Entry& entry : entries) {
    if (entry.settings == settings && entry.service == scenario.service) return entry.acquaintance;
  }
  Entry& entry = entries.emplace_back();
  entry.settings = settings;
  entry.service = *scenario.service;
  return entry.acquaintance;
}

class Summariser final : public traces::EventSink {
 public:
  explicit Summariser(traces::EventSink& sink) : sink_(sink) {}

  bool observe(const traces::Event& event) override {
    summary.digest = traces::mix(summary.digest, mask_.digest_of(event));
    ++summary.events;
    summary.statements += event.kind == traces::Kind::statement ? 1 : 0;
    return sink_.observe(event);
  }

  RunSummary summary;

 private:
  traces::EventSink& sink_;
  traces::IdMask mask_;
};

// Each traced thread takes a descriptor.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

// A tracer is a thread, which is pinned to a core and whose end kills its processes. So a session
// does all its work on a thread of its own, while the caller waits.
class LockstepTarget::Session {
 public:
  explicit Session(Scenario given)
      : scenario_(std::move(given)), known_(acquaintance_with(scenario_)) {}
  ~Session() {
    on_own_thread([this] { retire(); });
  }

  RunSummary run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) {
    Summariser summariser(sink);
    on_own_thread([&] {
      try {
        const Scenario sale = draw_sale(without(get_acquainted(options), scenario_), chooser);
        sink.begin(terms_of(sale));
        LockstepSale& next = next_sale(sale, options);
        const std::uint64_t steps_before = cluster_->context.steps;
        next.run(chooser, summariser);
        next.end();
        summariser.summary.steps = cluster_->context.steps - steps_before;
      } catch (const lockstep::Cancelled&) {
        retire();
      } catch (...) {
        retire();
        throw;
      }
    });
    return summariser.summary;
  }

  void walk(const RunOptions& options) {
    on_own_thread([&] { try_walk(scenario_, trials(options)); });
  }

  MissingFeatures missing_features() const {
    const std::scoped_lock lock(known_.mutex);
    return known_.missing.value_or(MissingFeatures());
  }

 private:
  void on_own_thread(const std::function<void()>& work) {
    if (!thread_) thread_.emplace(1);
    std::packaged_task<void()> task([&, seed = seed_in_progress] {
      seed_in_progress = seed;
      work();
    });
    std::future<void> done = task.get_future();
    boost::asio::post(*thread_, [&task] { task(); });
    done.get();
  }

  TrialRunner trials(const RunOptions& options) {
    if (!known_.installation) {
      allow_all_descriptors();
      known_.installation.emplace(*scenario_.service, options.cancelled);
    }
    return [this, options](const Scenario& sale, const Trial& trial) {
      LockstepSale& next = next_sale(sale, options);
      next.finish(trial(next));
      next.end();
    };
  }

  MissingFeatures get_acquainted(const RunOptions& options) {
    const std::scoped_lock lock(known_.mutex);
    if (known_.refusal) std::rethrow_exception(known_.refusal);
    try {
      if (!known_.missing)
        known_.missing = find_missing_features(scenario_, trials({.cancelled = options.cancelled}));
    } catch (const traces::BadInput&) {
      known_.refusal = std::current_exception();
      throw;
    }
    return *known_.missing;
  }

  LockstepSale& next_sale(const Scenario& sale, const RunOptions& options) {
    if (cluster_ && (options.describe || cluster_->context.describing ||
                     cluster_->context.kernel.now() > longest_cluster_life))
      retire();
    if (!cluster_)
      cluster_.emplace(*known_.installation, scenario_, options.describe, options.cancelled);
    cluster_->context.tracer.cancelled = options.cancelled;
    cluster_->reset();
    sale_ = std::make_unique<LockstepSale>(*cluster_, sale, options);
    return *sale_;
  }

  // The cluster's fibers refer to the sale, so it goes first.
  void retire() {
    cluster_.reset();
    sale_.reset();
  }

  const Scenario scenario_;
  Acquaintance& known_;
  std::unique_ptr<LockstepSale> sale_;
  std::optional<Cluster> cluster_;
  std::optional<boost::asio::thread_pool> thread_;
};

LockstepTarget::LockstepTarget(const Scenario& scenario) {
  constexpr std::array linked_only = {"design.", "sale.second_event=true",
                                      "cluster.pool=", "cluster.database_cores="};
  for (const std::string& setting : differences(scenario, Scenario())) {
    if (std::ranges::any_of(linked_only, [&](auto key) { return setting.starts_with(key); }))
      throw impl::BadDesign(setting +
                            " is for the linked simulation, and this scenario has a [service]");
  }
  Scenario one_event = scenario;
  one_event.drawn.reset(static_cast<std::size_t>(Drawn::second_event));
  session_ = std::make_unique<Session>(std::move(one_event));
}

LockstepTarget::~LockstepTarget() = default;

RunSummary LockstepTarget::run(Chooser& chooser, traces::EventSink& sink,
                               const RunOptions& options) {
  return session_->run(chooser, sink, options);
}

void LockstepTarget::walk(const RunOptions& options) { session_->walk(options); }

FaultSet LockstepTarget::faults() const {
  FaultSet faults = FaultSet().set();
  for (const Fault absent : {Fault::redelivery, Fault::replica_lag, Fault::failover})
    faults.reset(static_cast<std::size_t>(absent));
  return faults;
}

bool LockstepTarget::reports(traces::Kind kind) const {
  using enum traces::Kind;
  return kind != alerted && kind != published && kind != delivered && kind != counted;
}

MissingFeatures LockstepTarget::missing_features() const { return session_->missing_features(); }

}  // namespace lastseat::sim
