// Turns the launches of a recorded sequence into CUDA graphs.
#pragma once

#include "cuda/cuda_device.hpp"

namespace kiln::cuda {

/// The `translation` of a sequence. Its runs never overlap, and nor do the calls to this.
class replay final : public runtime::counted {
public:
  /// Consecutive steps that one graph runs.
  struct piece {
    std::size_t first_step;
    std::size_t end_step;
    owned<instance_handle> graph;
  };

  /// Counts a run of the sequence, and returns its pieces in order. The context must be current.
  static std::span<const piece> pieces_for(runtime::operation_sequence& sequence,
                                           cuda_device& owner);

private:
  std::uint64_t runs_ = 0;
  std::vector<piece> pieces_;
};

} // namespace kiln::cuda
