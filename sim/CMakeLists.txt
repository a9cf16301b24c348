add_library(lastseat_scenarios STATIC)
lastseat_sources(lastseat_scenarios COLD scenarios)
lastseat_embed(lastseat_scenarios scenarios scenarios/builtin/*.toml)
target_link_libraries(lastseat_scenarios PUBLIC lastseat_impl lastseat_traces
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)

add_library(lastseat_kernel STATIC)
lastseat_sources(lastseat_kernel kernel choosers linked/redis linked/broker)
target_link_libraries(lastseat_kernel PUBLIC lastseat_ports lastseat_traces)

# The director, the buyers and the provider, which every target shares.
add_library(lastseat_sale STATIC)
lastseat_sources(lastseat_sale sale stage provider)
target_link_libraries(lastseat_sale PUBLIC lastseat_kernel)

add_library(lastseat_sql STATIC)
lastseat_sources(lastseat_sql linked/sql linked/sql/core linked/sql/executor)
lastseat_sources(lastseat_sql COLD linked/sql/isolation)
target_link_libraries(lastseat_sql PUBLIC lastseat_pgsql lastseat_kernel PRIVATE fmt::fmt SQLite::SQLite3)

add_library(lastseat_sim STATIC)
lastseat_sources(lastseat_sim linked)
target_link_libraries(lastseat_sim PUBLIC lastseat_scenarios lastseat_sale lastseat_sql)

add_library(lastseat_external STATIC)
lastseat_sources(lastseat_external COLD external provider/stripe)
target_link_libraries(lastseat_external PUBLIC lastseat_sale lastseat_wire PRIVATE Boost::json fmt::fmt)
