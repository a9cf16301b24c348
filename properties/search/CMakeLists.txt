set(version_file ${PROJECT_BINARY_DIR}/stamp/version.cpp)
add_custom_target(lastseat_revision BYPRODUCTS ${version_file}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${version_file} -P ${CMAKE_CURRENT_SOURCE_DIR}/stamp_version.cmake
  COMMENT "Noting the revision")

add_library(lastseat_search STATIC ${version_file})
lastseat_sources(lastseat_search . ../audit ../check ../review)
add_dependencies(lastseat_search lastseat_revision)
target_link_libraries(lastseat_search
  PUBLIC lastseat_choosers lastseat_exhaustive lastseat_properties lastseat_scenarios lastseat_sim lastseat_traces
  PRIVATE fmt::fmt)
