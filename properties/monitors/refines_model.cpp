#include <utility>

#include "model/refinement.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class RefinesModel final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return model::Refinement::watched; }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::answered && event.route == Route::hold) hearing.exercised();
    if (model::Ruling objection = refinement_.observe(event, hearing.facts, hearing.names)) {
      hearing.fail(std::move(objection->message), std::move(objection->evidence));
    }
  }

  void reset() override { refinement_.reset(); }
  std::uint64_t state_hash(const Facts& facts) const override {
    return refinement_.state_hash(facts);
  }

 private:
  model::Refinement refinement_;
};

}  // namespace

Property refines_model() {
  return property_of<RefinesModel>(
      {.name = "refines-model",
       .meaning = "The specification can explain every reply, refusals included.",
       .from_outside = true});
}

}  // namespace lastseat::properties::monitors
