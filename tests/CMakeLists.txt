find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# lastseat_test(NAME FOLDERS folder... LINK target...) builds NAME from the folders' tests.
function(lastseat_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  add_executable(${name})
  lastseat_sources(${name} ${arg_FOLDERS})
  # Optimising a test costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 900)
endfunction()

lastseat_test(ports_test FOLDERS impl/ports LINK lastseat_ports)
lastseat_test(service_test FOLDERS impl/service impl/counted properties/catalogue LINK lastseat_sweep)
lastseat_test(model_test FOLDERS model LINK lastseat_model)
lastseat_test(properties_test FOLDERS properties properties/monitors LINK lastseat_properties)
lastseat_test(choosers_test FOLDERS sim/choosers LINK lastseat_kernel)
lastseat_test(kernel_test FOLDERS sim/kernel sim/provider sim/linked/redis sim/linked/broker LINK lastseat_sale)
lastseat_test(sql_test FOLDERS impl/pgsql sim/linked/sql sim/linked/sql/isolation sim/linked/sql/random
  LINK lastseat_sql rapidcheck)
lastseat_test(traces_test FOLDERS traces traces/file traces/history traces/render LINK lastseat_traces)
lastseat_test(scenarios_test FOLDERS sim/scenarios LINK lastseat_scenarios)
if(TARGET lastseat_lockstep)
  lastseat_test(lockstep_test FOLDERS sim/lockstep LINK lastseat_lockstep)
endif()
lastseat_test(reports_test FOLDERS properties/audit properties/review LINK lastseat_sweep)
lastseat_test(crowd_test FOLDERS impl/crowd LINK lastseat_sweep)
lastseat_test(search_test FOLDERS properties/sweep LINK lastseat_sweep)
lastseat_test(cli_test FOLDERS cli LINK lastseat::gtest Boost::json)
target_compile_definitions(cli_test PRIVATE LASTSEAT_PROGRAMS="$<TARGET_FILE_DIR:lastseat>")
add_dependencies(cli_test lastseat)

find_package(benchmark REQUIRED)
add_executable(lastseat_bench)
lastseat_sources(lastseat_bench bench)
target_link_libraries(lastseat_bench PRIVATE lastseat_sweep lastseat_rewind fmt::fmt benchmark::benchmark_main
  ${lastseat_allocator})

# Tests that need a server or a browser carry the label "live".
if(LASTSEAT_LIVE)
  foreach(page trace review)
    add_test(NAME pages.${page} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/pages/${page}.test.js)
    set_tests_properties(pages.${page} PROPERTIES LABELS live TIMEOUT 600
      ENVIRONMENT LASTSEAT=${PROJECT_BINARY_DIR}/lastseat)
  endforeach()
endif()

lastseat_test(world_test FOLDERS sim/linked properties/check LINK lastseat_sweep lastseat_rewind)

add_library(lastseat_mutation STATIC)
lastseat_sources(lastseat_mutation mutation)
target_link_libraries(lastseat_mutation PUBLIC lastseat_sweep fmt::fmt)
lastseat_test(mutation_test FOLDERS mutation/tests LINK lastseat_mutation)
add_executable(lastseat_mutate)
lastseat_sources(lastseat_mutate mutation/program)
target_link_libraries(lastseat_mutate PRIVATE lastseat_mutation ${lastseat_allocator})
add_subdirectory(live)
lastseat_test(generators_test FOLDERS properties/generators LINK lastseat_sweep rapidcheck fmt::fmt)

# The simulated PostgreSQL and Redis against the real ones. tests/live runs it.
if(TARGET PkgConfig::LASTSEAT_CLIENTS)
  add_executable(differential_test)
  lastseat_sources(differential_test sim/linked/sql/differential sim/linked/redis/differential)
  target_sources(differential_test PRIVATE sim/linked/sql/random/grammar.cpp)
  target_link_libraries(differential_test PRIVATE lastseat_sql rapidcheck absl::strings
    PkgConfig::LASTSEAT_CLIENTS GTest::gtest_main)
endif()
add_subdirectory(fuzz)
