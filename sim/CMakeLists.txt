
add_library(lastseat_scenarios STATIC)
lastseat_sources(lastseat_scenarios scenarios)
lastseat_embed(lastseat_scenarios scenarios scenarios/builtin/*.toml)
target_link_libraries(lastseat_scenarios PUBLIC lastseat_impl lastseat_traces
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)

add_library(lastseat_choosers STATIC)
lastseat_sources(lastseat_choosers choosers)
target_link_libraries(lastseat_choosers PUBLIC lastseat_ports lastseat_traces)
# Buyers and the provider need only a stage, so they also run against a live service.
add_library(lastseat_actors STATIC)
lastseat_sources(lastseat_actors actors provider)
target_link_libraries(lastseat_actors PUBLIC lastseat_ports lastseat_traces)

add_library(lastseat_kernel STATIC)
lastseat_sources(lastseat_kernel kernel redis broker)
target_link_libraries(lastseat_kernel PUBLIC lastseat_ports)

add_library(lastseat_sql STATIC)
lastseat_sources(lastseat_sql sql sql/core sql/executor sql/isolation)
target_link_libraries(lastseat_sql PUBLIC lastseat_dialect PRIVATE fmt::fmt SQLite::SQLite3)

add_library(lastseat_sim STATIC)
lastseat_sources(lastseat_sim world)
target_link_libraries(lastseat_sim PUBLIC lastseat_scenarios lastseat_actors lastseat_kernel lastseat_sql)

add_library(lastseat_live STATIC)
lastseat_sources(lastseat_live live)
target_link_libraries(lastseat_live PUBLIC lastseat_actors lastseat_wire
  PRIVATE Boost::json fmt::fmt)
