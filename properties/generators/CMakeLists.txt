find_package(rapidcheck REQUIRED)

add_library(lastseat_generators STATIC)
lastseat_sources(lastseat_generators .)
target_link_libraries(lastseat_generators PUBLIC lastseat_search rapidcheck PRIVATE fmt::fmt)
