#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

// Records each nonzero answer that another chooser gives.
class RecordingChooser final : public Chooser {
 public:
  explicit RecordingChooser(Chooser& source) : source_(source) {}

  std::uint32_t choose(const Question& question) override {
    const std::uint32_t value = source_.choose(question);
    if (value != 0) {
      choices_.push_back(
          {question.name.hash, value, question.topic.nature, std::string(question.topic.name)});
    }
    return value;
  }

  std::vector<traces::Choice> take_choices() { return std::exchange(choices_, {}); }

 private:
  Chooser& source_;
  std::vector<traces::Choice> choices_;
};

}  // namespace lastseat::sim
