#include "sim/lockstep/disturbance.hpp"

#include <fmt/core.h>

namespace lastseat::sim::lockstep {

Disturbance disturb(const Context& context, Name name, Actor caller, std::uint64_t task,
                    std::string_view peer) {
  enum Form : std::uint32_t { none, request_delayed, reply_delayed, reset_before, reset_after };
  const std::uint32_t form = context.fault_at(name, Fault::network, reset_after, 15);
  if (form == none) return {};
  constexpr std::array texts = {"a message to {} is delayed on its way", "{}'s reply is delayed",
                                "the connection is reset before {} hears",
                                "the connection is reset after {} heard"};
  const Duration delay =
      form >= reset_before ? 0s : context.delay(name, context.scenario.sale.hold_for + 1min);
  context.record_fault(Fault::network, caller,
                       traces::keep(fmt::format(fmt::runtime(texts.at(form - 1)), peer)), task,
                       delay, delay);
  return {form == request_delayed ? delay : 0s, form == reply_delayed ? delay : 0s,
          form == reset_before, form == reset_after};
}

}  // namespace lastseat::sim::lockstep
