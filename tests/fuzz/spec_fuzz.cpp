#include <cstddef>
#include <cstdint>
#include <string>

#include "sim/linked/sql/isolation/run.hpp"

// A spec is either run to its end, or refused: at a line, or because the query cannot follow it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lastseat::sim::sql::isolation;
  const Options small{.max_schedules = 20, .max_rows = 2000};
  try {
    const Spec spec = read_spec(std::string(data, data + size));
    if (size % 4 == 0) {
      check_never(spec, "SELECT 1", small);
    } else {
      run_spec(spec, small);
    }
  } catch (const SpecError&) {
    return 0;
  } catch (const QueryError&) {
    return 0;
  }
  return 0;
}
