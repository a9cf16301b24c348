#include "sim/targets.hpp"

#include "sim/linked/simulator.hpp"
#include "sim/lockstep/lockstep_target.hpp"

namespace lastseat::sim {

std::unique_ptr<Target> make_target(const Scenario& scenario) {
  if (scenario.shop && !scenario.service) {
    throw impl::BadDesign(
        "this scenario describes a [shop], but has no [service] that starts it. Add one, or start "
        "the shop yourself and use `lastseat drive URL --scenario FILE`");
  }
  if (!scenario.service) return std::make_unique<Simulator>(scenario);
#ifdef LASTSEAT_LOCKSTEP
  return std::make_unique<LockstepTarget>(scenario);
#else
  throw impl::BadDesign(
      "this lastseat was built without lockstep, which needs Linux on x86-64 and libseccomp. "
      "`lastseat drive` can test the service as it runs");
#endif
}

}  // namespace lastseat::sim
