add_library(lastseat_traces STATIC)
lastseat_sources(lastseat_traces . file render)
target_link_libraries(lastseat_traces PRIVATE Boost::json fmt::fmt)
