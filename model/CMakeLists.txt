add_library(lastseat_model STATIC)
lastseat_sources(lastseat_model .)
target_link_libraries(lastseat_model PUBLIC lastseat_traces Boost::headers PRIVATE fmt::fmt)

add_library(lastseat_exhaustive STATIC)
lastseat_sources(lastseat_exhaustive search)
target_link_libraries(lastseat_exhaustive PUBLIC lastseat_model lastseat_sim)
