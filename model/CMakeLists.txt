add_library(lastseat_model STATIC)
lastseat_sources(lastseat_model spec facts refinement)
target_link_libraries(lastseat_model PUBLIC lastseat_traces Boost::headers PRIVATE fmt::fmt)
