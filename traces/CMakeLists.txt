add_library(lastseat_traces STATIC)
lastseat_sources(lastseat_traces . file history render)
lastseat_embed(lastseat_traces page render/page/*.css render/page/*.js)
target_link_libraries(lastseat_traces PRIVATE Boost::json fmt::fmt)
