add_library(lastseat_traces STATIC)
lastseat_sources(lastseat_traces . support history)
lastseat_sources(lastseat_traces COLD render file)
lastseat_embed(lastseat_traces page render/page/*.css render/page/*.js)
target_link_libraries(lastseat_traces PRIVATE absl::strings absl::time Boost::json fmt::fmt ${LASTSEAT_PG_QUERY})
target_include_directories(lastseat_traces SYSTEM PRIVATE ${LASTSEAT_PROTOBUF_C} ${LASTSEAT_UTFCPP})

# Lets `check` restore a state instead of replaying it. That is safe only in a program whose parts
# and properties change nothing static, so the library leaves it out.
add_library(lastseat_rewind OBJECT)
lastseat_sources(lastseat_rewind support/rewind)
target_link_libraries(lastseat_rewind PUBLIC lastseat_traces)
foreach(function guard_acquire guard_release guard_abort throw)
  target_link_options(lastseat_rewind INTERFACE LINKER:--wrap=__cxa_${function})
endforeach()
