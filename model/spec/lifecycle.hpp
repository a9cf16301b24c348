#pragma once

#include <cstdint>
#include <optional>

#include "traces/event.hpp"

// The state machine of one order.
namespace lastseat::model {

enum class Phase : std::uint8_t { unplaced, held, sold, ended };

enum class Funds : std::uint8_t {
  unpaid,
  paying,  // The provider has yet to decide.
  paid,
  owed,  // The service has resolved to give the money back.
  refunded,
};

struct Life {
  Phase phase = Phase::unplaced;
  Funds funds = Funds::unpaid;

  bool operator==(const Life&) const = default;
};

enum class Step : std::uint8_t {
  hold,
  expire,
  release,  // By the buyer, by a releasing decline, or because the event is cancelled.
  pay,
  decline,
  charge,
  honour,     // Money becomes tickets. After the hold has ended, this needs the stock to be free.
  turn_down,  // Money that came after the hold had ended will go back.
  revoke,     // The organiser takes a sale back.
  refund,
  cancel_event,  // A step of the whole sale, and of no one order.
};

inline constexpr int step_count = static_cast<int>(Step::cancel_event) + 1;

// Where `step` leads, or nothing if it cannot happen in this state.
constexpr std::optional<Life> after(Life life, Step step) {
  using enum Phase;
  using enum Funds;
  const auto [phase, funds] = life;
  const auto when = [](bool allowed, Phase next_phase, Funds next_funds) {
    return allowed ? std::optional(Life{next_phase, next_funds}) : std::nullopt;
  };
  switch (step) {
    case Step::hold: return when(phase == unplaced, held, unpaid);
    case Step::expire:
    case Step::release: return when(phase == held, ended, funds);
    case Step::pay: return when(phase == held && funds == unpaid, held, paying);
    case Step::decline: return when(funds == paying, phase, unpaid);
    case Step::charge: return when(funds == paying, phase, paid);
    case Step::honour: return when(phase != sold && funds == paid, sold, paid);
    case Step::turn_down: return when(phase == ended && funds == paid, ended, owed);
    case Step::revoke: return when(phase == sold, ended, owed);
    case Step::refund: return when(funds == owed, ended, refunded);
    case Step::cancel_event: break;
  }
  return std::nullopt;
}

constexpr bool occupies_stock(Life life) {
  return life.phase == Phase::held || life.phase == Phase::sold;
}

constexpr traces::Standing standing_of(Life life) {
  using enum traces::Standing;
  if (life.phase == Phase::unplaced) return unsaid;
  if (life.phase == Phase::held) return held;
  if (life.phase == Phase::sold) return sold;
  return life.funds >= Funds::owed ? refunded : released;
}

}  // namespace lastseat::model
