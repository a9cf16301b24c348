# Writes OUTPUT, which defines what version.hpp declares. It runs at every build, and touches the
# file only when the revision has changed.
set(revision unknown)
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
    OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(described)
    set(revision ${described})
  endif()
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "properties/sweep/version.hpp"

std::string_view lastseat::properties::version() { return "@VERSION@"; }
std::string_view lastseat::properties::revision() { return "@revision@"; }
]] @ONLY)
