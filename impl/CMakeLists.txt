add_library(lastseat_ports STATIC)
lastseat_sources(lastseat_ports ports)
target_link_libraries(lastseat_ports PUBLIC Boost::headers Threads::Threads PRIVATE absl::strings absl::time)
# Asio recycles coroutine frames only inside an io_context. Elsewhere it pays for an aligned
# allocation each time.
target_compile_definitions(lastseat_ports PUBLIC BOOST_ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)

add_library(lastseat_impl STATIC)
lastseat_sources(lastseat_impl service routes holds payments crowd counted)
lastseat_sources(lastseat_impl COLD flawed flawed/counted)
target_link_libraries(lastseat_impl PUBLIC lastseat_ports PRIVATE fmt::fmt)
target_include_directories(lastseat_impl SYSTEM PRIVATE ${LASTSEAT_UTFCPP})

add_library(lastseat_pgsql STATIC)
lastseat_sources(lastseat_pgsql COLD pgsql pgsql/binder pgsql/sqlite)
target_link_libraries(lastseat_pgsql PUBLIC lastseat_ports
  PRIVATE absl::strings fmt::fmt Boost::json SQLite::SQLite3 ${LASTSEAT_PG_QUERY})
target_include_directories(lastseat_pgsql SYSTEM PRIVATE ${LASTSEAT_UTFCPP})

find_package(OpenSSL REQUIRED)

# HTTP and the wire formats, which `lastseat provider` and `lastseat drive` use too.
add_library(lastseat_wire STATIC)
lastseat_sources(lastseat_wire COLD http wire)
target_link_libraries(lastseat_wire PUBLIC lastseat_ports
  PRIVATE Boost::json Boost::url fmt::fmt OpenSSL::SSL)
target_include_directories(lastseat_wire SYSTEM PRIVATE ${LASTSEAT_UTFCPP})
# Beast 1.81 asserts, wrongly, that a last chunk never arrives with only four of its five bytes.
target_compile_definitions(lastseat_wire PRIVATE BOOST_DISABLE_ASSERTS)

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(LASTSEAT_CLIENTS QUIET IMPORTED_TARGET GLOBAL libpq hiredis librabbitmq)
endif()
if(NOT LASTSEAT_CLIENTS_FOUND)
  message(STATUS "lastseat-server will not be built: it needs pkg-config, libpq, hiredis and rabbitmq-c")
  return()
endif()

add_library(lastseat_adapters STATIC)
lastseat_sources(lastseat_adapters adapters)
target_link_libraries(lastseat_adapters PUBLIC lastseat_wire
  PRIVATE lastseat_pgsql PkgConfig::LASTSEAT_CLIENTS Boost::json fmt::fmt OpenSSL::SSL)

add_library(lastseat_server STATIC)
lastseat_sources(lastseat_server server)
target_link_libraries(lastseat_server PUBLIC lastseat_adapters lastseat_impl PRIVATE fmt::fmt)

find_package(CLI11 REQUIRED)
add_executable(lastseat-server)
lastseat_sources(lastseat-server COLD server/program)
target_compile_definitions(lastseat-server PRIVATE LASTSEAT_SERVER_VERSION="${PROJECT_VERSION}")
target_link_libraries(lastseat-server PRIVATE lastseat_server CLI11::CLI11)
