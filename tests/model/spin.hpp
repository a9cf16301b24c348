#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "model/spec/specification.hpp"
#include "tests/shell.hpp"
#include "traces/support/text.hpp"

namespace lastseat::model {

// SPIN's verifier for the Promela twin, built in a folder of its own. Run from the project's root.
class Spin {
 public:
  Spin(const Rules& rules, const std::string& optimisation) {
    std::string name = std::filesystem::temp_directory_path() / "lastseat-spin-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    folder_.path = name;
    std::filesystem::copy_file("tests/model/sale.pml", folder_.path / "sale.pml");
    const auto set = [](const std::string& key, std::uint32_t value) {
      return " -D" + key + "=" + std::to_string(value);
    };
    run("spin" + set("BUYERS", rules.buyers) + set("ORDERS_EACH", rules.orders_each) +
        set("SEATS", rules.seats) + set("MAX_GROUP", rules.max_group) + set("LIMIT", rules.limit) +
        set("COUNTED", rules.counted) + set("CANCELLATION", rules.cancellation) +
        set("TICKET_REFUNDS", rules.ticket_refunds) + " -a sale.pml && cc " + optimisation +
        " -w -DSAFETY -DNOREDUCE -DBFS -DMEMLIM=4096 -o pan pan.c");
  }

  // Searches with a table of 2^table_bits slots, and gives the number of states.
  std::uint64_t count_states(int table_bits) const {
    const std::string report = run("./pan -n -w" + std::to_string(table_bits));
    const auto says = [&](const char* text) { return report.find(text) != std::string::npos; };
    // A search that was cut short still reports no errors.
    if (!says("errors: 0") || says("Search not completed") || says("too small") ||
        !says(" states, stored")) {
      throw std::runtime_error("SPIN did not finish cleanly:\n" + report);
    }
    return std::stoull(report.substr(report.rfind('\n', report.find(" states, stored")) + 1));
  }

 private:
  struct Folder {
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
    std::filesystem::path path;
  };

  std::string run(const std::string& command) const {
    return output_of("cd " + traces::shell_word(folder_.path.string()) + " && " + command);
  }

  Folder folder_;
};

}  // namespace lastseat::model
