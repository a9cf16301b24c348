
add_library(lastseat_scenarios STATIC)
lastseat_sources(lastseat_scenarios scenarios)
lastseat_embed(lastseat_scenarios scenarios scenarios/builtin/*.toml)
target_link_libraries(lastseat_scenarios PUBLIC lastseat_traces
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)

add_library(lastseat_choosers STATIC)
lastseat_sources(lastseat_choosers choosers)
target_link_libraries(lastseat_choosers PUBLIC lastseat_ports lastseat_traces)
