#include "sim/lockstep/attribution.hpp"

#include <algorithm>
#include <deque>

namespace lastseat::sim::lockstep {

std::shared_ptr<Work> Attribution::begin_request(Name name, bool recorded, std::uint64_t task) {
  return requests_.emplace_back(std::make_shared<Work>(
      Work{.name = name, .task = task, .is_request = true, .recorded = recorded}));
}

std::shared_ptr<Work> Attribution::begin_background(std::uint64_t label) {
  return std::make_shared<Work>(Work{(machine_ / "background")[label][backgrounds_[label]++]});
}

void Attribution::assign(std::span<const Made> calls, const std::shared_ptr<Work>& woken) {
  std::erase_if(requests_, [](const auto& request) { return request->answered; });
  const auto give = [](Call& call, const std::shared_ptr<Work>& work) {
    call.work = work;
    call.name = work->name[call.label][work->calls_made[call.label]++];
    ++work->calls_out;
  };
  bool woken_has_call = false;
  std::vector<const Made*> unowned;
  for (const Made& made : calls) {
    if (made.owner) {
      give(*made.call, made.owner);
      woken_has_call = woken_has_call || made.owner == woken;
    } else {
      unowned.push_back(&made);
    }
  }
  // A connection that has just been let go is likely to have gone to whoever waited for one.
  std::ranges::stable_sort(unowned, {}, &Made::on_waking_connection);

  std::deque<std::shared_ptr<Work>> waiting;
  for (const std::shared_ptr<Work>& request : requests_) {
    if (request != woken && request->calls_out == 0) waiting.push_back(request);
  }
  const bool uncertain = !waiting.empty();
  for (const Made* made : unowned) {
    const std::uint64_t label = made->call->label;
    const bool goes_on = woken && !woken->answered && !woken_has_call;
    std::shared_ptr<Work> work;
    if (!goes_on && !waiting.empty() && (woken || !job_labels_.contains(label))) {
      work = waiting.front();
      waiting.pop_front();
    } else if (woken && (goes_on || woken->is_request)) {
      work = woken;
    } else {
      // A job's calls that run side by side share no transaction.
      work = begin_background(label);
      if (!woken && !uncertain) job_labels_.insert(label);
    }
    woken_has_call = woken_has_call || work == woken;
    work->uncertain = work->uncertain || uncertain;
    give(*made->call, work);
  }
}

}  // namespace lastseat::sim::lockstep
