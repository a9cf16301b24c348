set(version_file ${PROJECT_BINARY_DIR}/stamp/version.cpp)
add_custom_target(lastseat_revision BYPRODUCTS ${version_file}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${version_file} -P ${CMAKE_CURRENT_SOURCE_DIR}/stamp_version.cmake
  COMMENT "Noting the revision")

add_library(lastseat_sweep STATIC ${version_file})
lastseat_sources(lastseat_sweep . ../check)
lastseat_sources(lastseat_sweep COLD ../review ../audit)
add_dependencies(lastseat_sweep lastseat_revision)
target_link_libraries(lastseat_sweep
  PUBLIC lastseat_properties lastseat_targets
  PRIVATE fmt::fmt)
