cmake_minimum_required(VERSION 3.25)
project(lastseat VERSION 0.1.0 LANGUAGES CXX)

option(LASTSEAT_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LASTSEAT_LIVE "Add the tests that need a server or a browser" OFF)
option(LASTSEAT_WERROR "Treat compiler warnings as errors" OFF)
option(LASTSEAT_UNITY "Compile each folder as one translation unit" ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  find_program(LASTSEAT_CCACHE ccache)
  if(LASTSEAT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Relative paths let every clone share one cache. Only gdb needs the true folder.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
    if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
      list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_NOHASHDIR=1)
    endif()
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER ${LASTSEAT_CCACHE})
  endif()
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(LASTSEAT_PG_QUERY pg_query REQUIRED)
find_path(LASTSEAT_XXHASH xxhash.h REQUIRED)
find_path(LASTSEAT_PROTOBUF_C protobuf-c/protobuf-c.h REQUIRED)
find_path(LASTSEAT_UTFCPP utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

# A quarter of a sweep's instructions go to glibc's allocator, so optimised programs use mimalloc
# where it is installed. Sanitizers bring their own, and a library's user chooses theirs.
find_library(LASTSEAT_MIMALLOC mimalloc)
# Under link-time optimisation the linker sees no call to malloc, and would drop the library.
set(lastseat_allocator "-Wl,--push-state,--no-as-needed,${LASTSEAT_MIMALLOC},--pop-state")
set(lastseat_allocator $<$<AND:$<CONFIG:Release>,$<BOOL:${LASTSEAT_MIMALLOC}>>:${lastseat_allocator}>)

# lastseat_sources(target [COLD] folder...) gives `target` the project's flags and the .cpp files
# directly inside each folder. Parsing Asio, GoogleTest or Boost.JSON costs more than our own code,
# so the folders of one call are one translation unit, whose file-local names must be unique.
# COLD is for code that no sweep spends time in, and builds it faster. It means -O1 and not -O0, or
# the linker would hand its slow copies of the standard library's templates to the simulator.
function(lastseat_sources target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${LASTSEAT_WERROR}>:-Werror> $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
    # g++ 12 reports an overlap that cannot happen in std::string's operator+ (GCC bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    # It also takes Asio's recycling of coroutine frames for a mismatch.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
  cmake_parse_arguments(PARSE_ARGV 1 arg COLD "" "")
  set(folders ${arg_UNPARSED_ARGUMENTS})
  set(files "")
  foreach(folder IN LISTS folders)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    list(APPEND files ${found})
  endforeach()
  if(NOT files)
    return()
  elseif(LASTSEAT_UNITY)
    list(GET files 0 name)
    cmake_path(GET name PARENT_PATH name)
    string(REPLACE / . name ${name})
    list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" content ${files})
    set(files ${PROJECT_BINARY_DIR}/units/${name}.cpp)
    file(CONFIGURE OUTPUT ${files} CONTENT "${content}")
  else()
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
  endif()
  target_sources(${target} PRIVATE ${files})
  if(arg_COLD)
    set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Lets `target` include "embedded/NAME.inc": a {"file name", "content"} pair for each file that
# matches a pattern, so that the programs need no files beside them.
function(lastseat_embed target name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(pairs "")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME file_name)
    file(READ ${file} content)
    string(APPEND pairs "{\"${file_name}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc CONTENT "@pairs@" @ONLY)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(impl)
add_subdirectory(traces)
add_subdirectory(sim)
add_subdirectory(model)
add_subdirectory(properties)
add_subdirectory(cli)

if(LASTSEAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
