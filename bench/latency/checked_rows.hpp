// Times work several times over, checks its result, and prints a row for each sample.
#pragma once

#include "stopwatch.hpp"

namespace bench {

class checked_rows {
public:
  /// One run of `work`, which is `steps` of what the row names, comes before the samples.
  template <typename Work, typename Check>
  void time(const char* name, int samples, Work work, Check is_right, int steps = 1) {
    work();
    for (int sample = 0; sample < samples; ++sample) {
      report(name, seconds_for(work) / steps);
    }
    require(name, is_right());
  }

  void require(const char* name, bool is_right) {
    if (!is_right) {
      std::printf("%s\tplain\twrong\n", name);
      status_ = 1;
    }
  }

  int status() const { return status_; }

private:
  int status_ = 0;
};

} // namespace bench
