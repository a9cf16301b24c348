add_library(lastseat_ports STATIC)
lastseat_sources(lastseat_ports ports)
target_link_libraries(lastseat_ports PUBLIC Boost::headers Threads::Threads)
