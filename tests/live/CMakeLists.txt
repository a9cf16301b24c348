if(NOT TARGET lastseat-server)
  return()
endif()

lastseat_test(server_test FOLDERS ../impl/server LINK lastseat_server lastseat_pgsql lastseat_sale SQLite::SQLite3)

add_executable(contract_test)
lastseat_sources(contract_test ../impl/contract)
target_link_libraries(contract_test PRIVATE lastseat_adapters lastseat_sim GTest::gmock_main)
gtest_discover_tests(contract_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
  TEST_FILTER -*/real PROPERTIES TIMEOUT 900)

if(NOT LASTSEAT_LIVE)
  return()
endif()

# live_test(NAME SERVERS command...) runs the command beside throwaway servers of its own.
function(live_test name servers)
  add_test(NAME live.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/servers with "${servers}" ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(live.${name} PROPERTIES LABELS live TIMEOUT 900
    ENVIRONMENT LASTSEAT_BUILD=${PROJECT_BINARY_DIR})
endfunction()

live_test(ports "postgres redis rabbitmq" $<TARGET_FILE:contract_test> --gtest_filter=*/real)
live_test(simulators "postgres redis" env "RC_PARAMS=seed=1 max_success=300" $<TARGET_FILE:differential_test>)
live_test(isolationtester postgres ./isolationtester)
live_test(contention "postgres redis" node contention.test.mjs)
live_test(server "postgres redis" node server.test.mjs)
live_test(terms postgres node terms.test.mjs)
live_test(outages "postgres redis rabbitmq" node outages.test.mjs)
live_test(provider "" node provider.test.mjs)
if(TARGET lastseat_lockstep)
  live_test(lockstep "" node lockstep.test.mjs)
  live_test(first_contact "" node first_contact.test.mjs)
  live_test(routes "" node routes.test.mjs)
endif()
live_test(planted "" node planted.test.mjs)
live_test(drive "postgres redis rabbitmq" node drive.test.mjs)
