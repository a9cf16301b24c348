#include "sim/sale/second_sale.hpp"

#include <utility>

namespace lastseat::sim {
namespace {

Name at_second(Name name) { return name / "second event"; }

Scenario never_cancelled(const Scenario& first) {
  Scenario second{.sale = first.sale, .buyers = first.buyers, .cluster = first.cluster};
  second.sale.cancelled = false;
  return second;
}

}  // namespace

SecondSale::SecondSale(const Shop& first, const std::optional<std::vector<std::uint32_t>>& cast)
    : stage_(first.stage),
      scenario_(never_cancelled(first.scenario)),
      shop_{*this, scenario_, impl::EventId{number(first.event) + 1},
            [&first](Name name, impl::ProviderCall call) {
              return first.provider(at_second(name), std::move(call));
            },
            [&first](Name name, impl::Webhook webhook) {
              return first.send_stray(at_second(name), std::move(webhook));
            }},
      crowd_(shop_, cast) {}

void SecondSale::spawn(Name name, std::uint64_t given, Task<void> task) {
  stage_.spawn(at_second(name), given, std::move(task));
}

void SecondSale::spawn_after(Duration delay, Name name, std::uint64_t given, Task<void> task) {
  stage_.spawn_after(delay, at_second(name), given, std::move(task));
}

// A buyer may not use one idempotency key for two holds.
Task<impl::Response> SecondSale::request(Name name, std::uint32_t sender, impl::Request request,
                                         Duration patience) {
  if (!request.idempotency_key.empty()) request.idempotency_key += "-2";
  return stage_.request(at_second(name), sender, std::move(request), patience);
}

std::uint32_t SecondSale::choose(const Question& question) {
  return stage_.choose({at_second(question.name), question.topic, question.options, question.odds});
}

void SecondSale::record(traces::Event event) {
  event.second_event = true;
  if (event.task != 0) event.task = at_second({event.task}).hash;
  if (event.key != 0) event.key = at_second({event.key}).hash;
  stage_.record(std::move(event));
}

}  // namespace lastseat::sim
