// Makes one visitor of several lambdas.
#pragma once

namespace kiln {

template <typename... Functions>
struct overloaded : Functions... {
  using Functions::operator()...;
};

} // namespace kiln
