# What other projects see: two targets, the headers that they need, and a Debian package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(lastseat_library INTERFACE)
target_link_libraries(lastseat_library INTERFACE lastseat_cli)
target_include_directories(lastseat_library INTERFACE
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/lastseat>)
add_library(lastseat::lastseat ALIAS lastseat_library)

# It names no GoogleTest target, so that a project may bring its own copy.
add_library(lastseat_gtest INTERFACE)
target_link_libraries(lastseat_gtest INTERFACE lastseat_library)
add_library(lastseat::gtest ALIAS lastseat_gtest)

# A project that fetches lastseat does not want it among its own installed files.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Appends to `exported` the target and all of ours that it links.
function(lastseat_collect target)
  list(APPEND exported ${target})
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "lastseat_[a-z_]+" links "${links}")
  foreach(link IN LISTS links)
    if(TARGET ${link} AND NOT link IN_LIST exported)
      lastseat_collect(${link})
    endif()
  endforeach()
  set(exported ${exported} PARENT_SCOPE)
endfunction()

lastseat_collect(lastseat_gtest)
set_target_properties(lastseat_library PROPERTIES EXPORT_NAME lastseat)
set_target_properties(lastseat_gtest PROPERTIES EXPORT_NAME gtest)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lastseat)
foreach(program lastseat lastseat-server)
  if(TARGET ${program})
    # The tarball's libraries are there. An RPATH, unlike a RUNPATH, also finds those that they need.
    set_property(TARGET ${program} PROPERTY INSTALL_RPATH $ORIGIN/../lib/lastseat)
    target_link_options(${program} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
    install(TARGETS ${program} OPTIONAL COMPONENT programs)
  endif()
endforeach()
install(TARGETS ${exported} EXPORT lastseat ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/lastseat)
install(EXPORT lastseat NAMESPACE lastseat:: FILE lastseat-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(lastseat-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES lastseat-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/lastseat-config-version.cmake
  DESTINATION ${config_folder})
install(CODE "set(source \"${PROJECT_SOURCE_DIR}\")
  set(include_folder \"${CMAKE_INSTALL_INCLUDEDIR}/lastseat\")")
install(SCRIPT install_headers.cmake)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lastseat project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulation and model checking of seat reservation")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Runs a reservation service in a simulated world that injects faults, and shrinks
each failure to a short story that replays exactly.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libboost${boost}-dev, libboost-json${boost}-dev, \
libboost-url${boost}-dev, libfmt-dev, libjq-dev, libpg-query-dev, libpugixml-dev, libseccomp-dev, libsqlite3-dev, \
libssl-dev, libtomlplusplus-dev")
include(CPack)
