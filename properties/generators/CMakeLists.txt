find_package(rapidcheck REQUIRED)

add_library(lastseat_generators STATIC)
lastseat_sources(lastseat_generators COLD .)
target_link_libraries(lastseat_generators PUBLIC lastseat_sweep rapidcheck PRIVATE fmt::fmt)
