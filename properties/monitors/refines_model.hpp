#pragma once

#include <utility>

#include "model/refinement/refinement.hpp"
#include "model/refinement/reply_predictor.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class RefinesModel final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    if (terms.no_deadlines) return {};
    return model::Refinement::watched | Kinds{Kind::fault, Kind::shed, Kind::webhook_answered};
  }
  // Load, or a slow webhook, ends the predictions for buyers who come in turn.
  Kinds ordered(const Terms& terms) const override {
    return terms.in_turn ? Facts::ordered | Kinds{Kind::shed, Kind::webhook_answered}
                         : Facts::ordered;
  }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    model::MaybeMismatch mismatch = refinement_.observe(event, facts, hearing.names);
    if (event.kind == Kind::answered) {
      const bool excused =
          model::in_doubt(event) || event.status == 429 ||
          (event.route == Route::hold && event.status == 409 && refinement_.refusal_was_excused());
      excused ? hearing.excused() : hearing.exercised();
    }
    if (!mismatch && facts.terms().in_turn)
      mismatch = predictor_.observe(event, facts, hearing.names);
    if (mismatch) hearing.fail(std::move(mismatch->message), std::move(mismatch->evidence));
  }

  void reset() override {
    refinement_.reset();
    predictor_.reset();
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    return hash_of(refinement_.state_hash(facts),
                   facts.terms().in_turn ? predictor_.state_hash() : 0);
  }

 private:
  model::Refinement refinement_;
  model::ReplyPredictor predictor_;
};

}  // namespace lastseat::properties::monitors
