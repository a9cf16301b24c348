#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace lastseat::cli {

// Says on standard error how work is going: a live line on a terminal, and otherwise a line a
// minute. The live line goes when this does.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Cheap to call often: `line` is asked for only when one is due.
  void update(const std::function<std::string()>& line);

  double seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool live_;
  bool showing_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace lastseat::cli
