add_library(lastseat_ports STATIC)
lastseat_sources(lastseat_ports ports)
target_link_libraries(lastseat_ports PUBLIC Boost::headers Threads::Threads)
# Asio recycles coroutine frames only inside an io_context. Elsewhere it pays for an aligned
# allocation each time.
target_compile_definitions(lastseat_ports PUBLIC BOOST_ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)

add_library(lastseat_impl STATIC)
lastseat_sources(lastseat_impl service holds payments crowd flawed)
lastseat_sources(lastseat_impl counted flawed/counted)
target_link_libraries(lastseat_impl PUBLIC lastseat_ports PRIVATE fmt::fmt)

add_library(lastseat_dialect STATIC)
lastseat_sources(lastseat_dialect dialect dialect/binder dialect/sqlite)
target_link_libraries(lastseat_dialect PUBLIC lastseat_ports
  PRIVATE fmt::fmt Boost::json SQLite::SQLite3 ${LASTSEAT_PG_QUERY})
add_subdirectory(live)
