add_library(lastseat_properties STATIC)
lastseat_sources(lastseat_properties . monitors)
target_link_libraries(lastseat_properties PUBLIC lastseat_model PRIVATE fmt::fmt)

add_subdirectory(sweep)
