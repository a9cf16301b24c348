#include "sim/lockstep/link.hpp"

#include <fmt/core.h>

#include "sim/lockstep/disturbance.hpp"
#include "sim/stage/timing.hpp"

namespace lastseat::sim::lockstep {

using Manner = Call::Manner;

std::vector<Call*> Link::take_calls() {
  std::vector<Call*> scheduled;
  if (doomed_) return scheduled;
  try {
    while (std::optional<Call> call = take_call()) {
      calls_.push_back(std::make_shared<Call>(std::move(*call)));
      if (calls_.back()->manner == Manner::scheduled) scheduled.push_back(calls_.back().get());
    }
  } catch (const std::invalid_argument& what) {
    throw traces::BadInput(
        fmt::format("the service sends {} what lockstep does not proxy: {}", peer_, what.what()));
  }
  return scheduled;
}

bool Link::advance() {
  const std::shared_ptr<Link> self = shared_from_this();
  // What a client sent before it left still arrives, but nothing waits to tell it the outcome.
  if (!client.open() && busy_ && current().manner == Manner::blocking) {
    drop_calls_behind();
    finish_call();
  } else if (!client.open() && busy_ && current().answered) {
    finish_call();
  }
  has_sent_ = false;
  while (!busy_ && !calls_.empty() && (current().manner != Manner::scheduled || current().work)) {
    busy_ = true;
    if (current().manner == Manner::scheduled) {
      context_.after(latency("out") + service_time(), current().name, [self] { self->reach(); });
    } else {
      advancing_ = true;
      serve();
      advancing_ = false;
    }
  }
  if (!client.open() && calls_.empty() && !std::exchange(finished_, true)) hang_up();
  return has_sent_;
}

Duration Link::latency(Name::Word way) const {
  const Call& call = current();
  const bool chosen = call.manner == Manner::scheduled && call.work->recorded;
  if (call.manner == Manner::blocking) return 0s;
  return chosen ? context_.latency(call.name / way, call.work->task) : latencies.front();
}

bool Link::may_fail() const {
  return current().work && current().work->recorded && client.open() && endpoint_.is_up();
}

void Link::reach() {
  if (calls_.empty()) return;
  ++context_.steps;
  Call& call = current();
  if (may_fail() && endpoint_.dies_before(call)) return;
  const Disturbance fault =
      may_fail() ? disturb(context_, call.name, endpoint_.actor(), call.work->task, peer_)
                 : Disturbance();
  call.reply_delay = fault.reply_delay;
  call.reply_lost = fault.reply_lost;
  if (fault.request_lost) {
    call.answered = true;
    return reset_soon();
  }
  if (fault.reply_lost) reset_soon();
  if (fault.request_delay == 0s) return serve();
  context_.after(fault.request_delay, call.name / "late", [self = shared_from_this()] {
    self->context_.stir();
    if (!self->calls_.empty()) self->serve();
  });
}

void Link::drop_calls_behind() {
  for (; calls_.size() > 1; calls_.pop_back()) {
    if (calls_.back()->work) --calls_.back()->work->calls_out;
  }
}

void Link::reset_soon() {
  doomed_ = true;
  drop_calls_behind();
  send_later(1ms, current().name, current().work, [this] {
    client.reset();
    advance();
  });
}

void Link::reply(std::string bytes, bool lasting) {
  const std::shared_ptr<Call> call = calls_.front();
  call->answered = true;
  if (call->manner == Manner::silent && advancing_) {
    client.send(bytes);
    has_sent_ = true;
    return finish_call();
  }
  if (!client.open()) return context_.kernel.soon([self = shared_from_this()] { self->advance(); });
  if (lasting) context_.follow_up();
  if (may_fail()) endpoint_.after_effect(*call, lasting);
  if (call->reply_lost) return;
  const bool delayed = call->reply_delay > 0s;
  send_later(delayed ? call->reply_delay : latency("back"), call->name, call->work,
             [this, call, delayed, bytes = std::move(bytes)] {
               if (calls_.empty() || calls_.front() != call) return;
               if (delayed) context_.stir();
               client.send(bytes);
               finish_call();
             });
}

void Link::push(std::string bytes) {
  send_later(latencies.front(), {}, nullptr,
             [this, bytes = std::move(bytes)] { client.send(bytes); });
}

void Link::drop(std::string last_words) {
  if (busy_) current().answered = true;
  send_later(latencies.front(), {}, busy_ ? current().work : owner,
             [this, last_words = std::move(last_words)] {
               client.send(last_words);
               client.close();
               while (!calls_.empty()) finish_call();
             });
  if (!client.open()) {
    while (!calls_.empty()) finish_call();
  }
}

void Link::send_later(Duration delay, Name name, std::shared_ptr<Work> woken,
                      std::function<void()> hand_over) {
  last_delivery_ = std::max(last_delivery_, context_.kernel.now() + delay);
  context_.after(last_delivery_ - context_.kernel.now(), name / "back",
                 [=, self = shared_from_this()] {
                   if (!self->client.open()) return void(self->advance());
                   self->endpoint_.deliver(
                       {name, woken, self.get(), [self, hand_over] { hand_over(); }, delay == 0s});
                 });
}

void Link::finish_call() {
  if (current().manner == Manner::scheduled && current().work) --current().work->calls_out;
  calls_.pop_front();
  busy_ = false;
}

std::optional<Event> Link::event(Kind kind) const {
  const Call& call = current();
  if (!call.work || !call.work->recorded) return std::nullopt;
  return Event{
      .kind = kind, .actor = endpoint_.actor(), .task = call.work->task, .call = call.name.hash};
}

}  // namespace lastseat::sim::lockstep
