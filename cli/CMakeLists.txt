find_package(CLI11 REQUIRED)

add_library(lastseat_cli STATIC)
lastseat_sources(lastseat_cli COLD . commands frame results)
lastseat_sources(lastseat_cli COLD parser)
lastseat_embed(lastseat_cli starting_file commands/starting-file.toml)
target_link_libraries(lastseat_cli PUBLIC lastseat_sweep PRIVATE Boost::json fmt::fmt pugixml::pugixml)
target_link_libraries(lastseat_cli PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)

add_executable(lastseat)
lastseat_sources(lastseat program)
target_link_libraries(lastseat PRIVATE lastseat_cli lastseat_rewind ${lastseat_allocator})

add_subdirectory(package)
