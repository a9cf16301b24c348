add_library(lastseat_scenarios STATIC)
lastseat_sources(lastseat_scenarios COLD scenarios)
lastseat_embed(lastseat_scenarios scenarios scenarios/builtin/*.toml)
lastseat_embed(lastseat_scenarios our_routes scenarios/our-routes.toml)
find_library(LASTSEAT_JQ jq REQUIRED)
target_link_libraries(lastseat_scenarios PUBLIC lastseat_impl lastseat_traces
  PRIVATE absl::strings Boost::json ${LASTSEAT_JQ} fmt::fmt tomlplusplus::tomlplusplus)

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
lastseat_sources(lastseat_external COLD external external/routes)
lastseat_sources(lastseat_external COLD provider/stripe)
target_link_libraries(lastseat_external PUBLIC lastseat_sale lastseat_scenarios lastseat_wire
  PRIVATE absl::strings Boost::json fmt::fmt)

add_library(lastseat_targets STATIC)
lastseat_sources(lastseat_targets COLD .)
target_link_libraries(lastseat_targets PUBLIC lastseat_sim lastseat_external)

find_library(LASTSEAT_SECCOMP seccomp)
find_path(LASTSEAT_SECCOMP_HEADER seccomp.h)
if(LASTSEAT_SECCOMP AND LASTSEAT_SECCOMP_HEADER AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_package(OpenSSL REQUIRED)
  add_library(lastseat_lockstep STATIC)
  lastseat_sources(lastseat_lockstep COLD lockstep)
  lastseat_sources(lastseat_lockstep COLD lockstep/process lockstep/protocol)
  # Link-time optimisation loses the symbols of its assembly.
  set_property(TARGET lastseat_lockstep PROPERTY INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(lastseat_lockstep PUBLIC lastseat_external lastseat_scenarios
    PRIVATE absl::strings absl::time Boost::json fmt::fmt OpenSSL::SSL ${LASTSEAT_SECCOMP})
  target_link_libraries(lastseat_targets PUBLIC lastseat_lockstep)
  target_compile_definitions(lastseat_targets PRIVATE LASTSEAT_LOCKSTEP)
else()
  message(STATUS "lockstep will not be built: it needs Linux on x86-64, and libseccomp")
endif()
