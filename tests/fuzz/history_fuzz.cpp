#include <cstddef>
#include <cstdint>
#include <string>

#include "properties/audit/audit.hpp"

// Whatever is read must be judged: the monitors meet histories here that no simulation makes.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lastseat;
  traces::History history;
  try {
    history =
        traces::parse_history(traces::decode_text(std::string(data, data + size), "fuzz"), "fuzz");
  } catch (const traces::BadInput&) {
    return 0;
  }
  properties::audit(history);
  return 0;
}
