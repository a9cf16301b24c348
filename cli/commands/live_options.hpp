#pragma once

#include <string>
#include <string_view>

#include "cli/frame/command.hpp"
#include "impl/http/url.hpp"
#include "sim/external/external_target.hpp"

namespace lastseat::cli {

inline constexpr Option port_option{"--port", "P", "The provider's port; 12111 by default"};
inline constexpr Option host_option{"--host", "ADDRESS",
                                    "Where the provider listens; 127.0.0.1 by default"};
inline constexpr Option webhook_secret_option{
    "--webhook-secret", "SECRET", "Signs the webhooks; $STRIPE_WEBHOOK_SECRET by default"};
inline constexpr Option live_seed_option{
    "--seed", "S", "Decides who does what, and which faults fire; 1 by default"};
inline constexpr Option allow_remote_option{"--allow-remote", "",
                                            "Accept addresses other than loopback"};

sim::ProviderOptions provider_options_from(const Arguments& arguments, bool sends_webhooks);

// Looks no name up, and makes no connection. Errors name `flag`.
impl::live::Url url_from(const std::string& text, std::string_view flag,
                         const Arguments& arguments);

// --faults, of which only the provider's can be caused outside the simulation.
sim::FaultSet provider_faults_from(const Arguments& arguments, sim::FaultSet otherwise);

// With --set and --faults. In real time a hold must be short, and each sale must do the work of
// many seeds.
sim::Scenario live_scenario_from(const Arguments& arguments,
                                 const std::optional<std::string>& file);

sim::ExternalOptions external_options_from(const Arguments& arguments);

}  // namespace lastseat::cli
