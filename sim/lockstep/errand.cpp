#include "sim/lockstep/errand.hpp"

#include <fmt/core.h>

namespace lastseat::sim::lockstep {

Errand::Errand(Context& context, const Peers& peers)
    : context_(context),
      output_(context.folder.path() / "errand.out"),
      group_(context.tracer, "a step's command", context.folder.path() / "errand.log",
             {.time = true, .network = true}),
      connections_(*this, group_, peers, Name() / "errand") {}

void Errand::start(const std::string& command, std::map<std::string, std::string> variables) {
  work_ = connections_.attribution.begin_request(unrecorded, false);
  context_.stir();
  context_.set_clock(group_);
  group_.clear_log();
  variables["LASTSEAT_OUTPUT"] = output_;
  context_.installation.start(group_, fmt::format(R"(exec >"$LASTSEAT_OUTPUT"; {})", command),
                              connections_.ports(), std::move(variables));
  come_to_rest(nullptr);
}

impl::live::HttpResponse Errand::finish() {
  const bool succeeded = group_.succeeded();
  const std::string fate = is_running() ? "is still running after a minute" : group_.fate();
  stop();
  if (succeeded) return {200, {}, traces::read_text_file(output_, 8 << 20)};
  return {500, {}, fmt::format("It {}. {}", fate, group_.end_of_log())};
}

void Errand::stop() {
  if (work_) std::exchange(work_, nullptr)->answered = true;
  group_.kill();
  connections_.cut();
}

void Errand::fire_timers() {
  context_.set_clock(group_);
  if (group_.fire_timers()) come_to_rest(nullptr);
}

void Errand::deliver(Delivery delivery) {
  context_.set_clock(group_);
  delivery.hand_over();
  come_to_rest(delivery.link);
}

void Errand::come_to_rest(const Link* link) {
  connections_.collect(work_, link);
  group_.guard.throw_if_dialled(group_.name());
}

}  // namespace lastseat::sim::lockstep
