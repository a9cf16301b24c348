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
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(LASTSEAT_PG_QUERY pg_query REQUIRED)
find_path(LASTSEAT_XXHASH xxhash.h REQUIRED)

# A quarter of a sweep's instructions go to glibc's allocator, so optimised programs use mimalloc
# where it is installed. Sanitizers bring their own, and a library's user chooses theirs.
find_library(LASTSEAT_MIMALLOC mimalloc)
set(lastseat_allocator $<$<AND:$<CONFIG:Release>,$<BOOL:${LASTSEAT_MIMALLOC}>>:${LASTSEAT_MIMALLOC}>)

# Gives `target` the project's flags and the .cpp files directly inside each folder named.
# Parsing Asio, GoogleTest or Boost.JSON costs more than our own code, so a folder is one
# translation unit, and file-local names must be unique within their folder.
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
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    if(NOT LASTSEAT_UNITY)
      list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
      target_sources(${target} PRIVATE ${files})
    elseif(files)
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder})
      string(REGEX REPLACE "/$" "" name ${name})
      string(REPLACE / . name ${name})
      list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
      string(JOIN "" content ${files})
      file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/units/${name}.cpp CONTENT "${content}")
      target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/units/${name}.cpp)
    endif()
  endforeach()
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
