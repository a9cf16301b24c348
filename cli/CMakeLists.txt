find_package(CLI11 REQUIRED)

add_library(lastseat_cli STATIC)
lastseat_sources(lastseat_cli . frame parser results)
# Nothing here is hot, and a first build should be quick. At -O0 the linker would hand its slow
# copies of the standard library's templates to the simulator.
target_compile_options(lastseat_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(lastseat_cli PUBLIC lastseat_search PRIVATE Boost::json fmt::fmt)
target_link_libraries(lastseat_cli PRIVATE lastseat_live)
target_link_libraries(lastseat_cli PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)

add_executable(lastseat)
lastseat_sources(lastseat program)
target_link_libraries(lastseat PRIVATE lastseat_cli ${lastseat_allocator})

add_subdirectory(package)
