include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG COMPONENTS json)
find_dependency(fmt)
find_dependency(OpenSSL)
find_dependency(SQLite3)
find_dependency(tomlplusplus)

include(${CMAKE_CURRENT_LIST_DIR}/lastseat-targets.cmake)
