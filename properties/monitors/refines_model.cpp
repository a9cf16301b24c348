#include <utility>

#include "model/lockstep.hpp"
#include "model/refinement.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class RefinesModel final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return model::Refinement::watched | Kinds{Kind::fault, Kind::shed, Kind::webhook_answered};
  }
  // Load, or a slow webhook, ends the predictions for buyers who come in turn.
  Kinds ordered(const Terms& terms) const override {
    return terms.in_turn ? Facts::ordered | Kinds{Kind::shed, Kind::webhook_answered}
                         : Facts::ordered;
  }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    model::Ruling objection = refinement_.observe(event, facts, hearing.names);
    if (event.kind == Kind::answered) {
      const bool excused =
          model::in_doubt(event) || event.status == 429 ||
          (event.route == Route::hold && event.status == 409 && refinement_.refusal_was_excused());
      excused ? hearing.excused() : hearing.exercised();
    }
    if (!objection && facts.terms().in_turn)
      objection = lockstep_.observe(event, facts, hearing.names);
    if (objection) hearing.fail(std::move(objection->message), std::move(objection->evidence));
  }

  void reset() override {
    refinement_.reset();
    lockstep_.reset();
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    return hash_of(refinement_.state_hash(facts),
                   facts.terms().in_turn ? lockstep_.state_hash() : 0);
  }

 private:
  model::Refinement refinement_;
  model::Lockstep lockstep_;
};

}  // namespace

Property refines_model() {
  return property_of<RefinesModel>(
      {.name = "refines-model",
       .meaning = "The specification can explain every reply, refusals included.",
       .from_outside = true});
}

}  // namespace lastseat::properties::monitors
