#include <chrono>

#include "impl/crowd/early_shedding.hpp"
#include "impl/crowd/rate_limit.hpp"
#include "impl/crowd/waiting_room.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

// Gates are asked in this order, so those that need no database come first.
void add_crowd_parts(Registry& registry) {
  using namespace std::chrono_literals;

  registry.role<RateLimit>("none", "How often one buyer may ask");
  registry.add(RateLimit::key, {"none", "As often as they like"}, make_part<Part>);
  registry.sound<RateLimit>("per-buyer", "Each instance counts, and answers 429 above the limit");
  registry.add_key({"rate_requests",
                    "The polls, maps and holds that a buyer may ask of an instance in a window",
                    std::int64_t{10},
                    {},
                    1,
                    RateLimit::most_requests});
  registry.add_duration("rate_window", "The rate limit's window", 10s);

  registry.role<EarlyShedding>("none", "What happens to new work under overload");
  registry.add(EarlyShedding::key, {"none", "It waits its turn"}, make_part<Part>);
  registry.sound<EarlyShedding>("early", "It gets 503 and Retry-After, before it costs anything");
  registry.add_key({"shed_at",
                    "Tasks waiting for a connection when shedding starts; twice that for holds",
                    std::int64_t{32},
                    {},
                    1,
                    1'000'000});

  registry.role<WaitingRoom>("none", "The waiting room, for a sale with a room_size");
  registry.add(WaitingRoom::key, {"none", "There is none"}, make_part<Part>);
  registry.sound<WaitingRoom>("leases", "Places and admissions are rows with leases");
  registry.add_duration("room_poll", "How often those at the front of the line ask again", 20s);
}

}  // namespace lastseat::impl
