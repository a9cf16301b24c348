#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

struct jq_state;

namespace lastseat::sim {

// Filters in jq, compiled together since libjq takes tens of milliseconds over each program. Any
// thread may run them. Errors are std::invalid_argument, in jq's words.
class JqFilters {
 public:
  struct Filter {
    std::string text;
    std::vector<std::string> variables;
  };

  explicit JqFilters(std::span<const Filter> filters);

  // Gives at most its first two results. jq would round a whole number beyond 2^53, so such a
  // number reaches it as text.
  std::vector<boost::json::value> run(std::size_t index, const boost::json::value& input,
                                      const boost::json::object& variables) const;

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<jq_state, void (*)(jq_state*)> state_;
};

}  // namespace lastseat::sim
