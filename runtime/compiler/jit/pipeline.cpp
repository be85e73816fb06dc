// The order of the JIT's stages.
#include "jit/pipeline.hpp"

#include "jit/common/stages.hpp"
#include "jit/math/math.hpp"

namespace kiln::jit {
namespace {

constexpr stage common_stages[] = {{"link", link_units},
                                   {"c-library", define_c_library},
                                   {"normalize-math", normalize_math},
                                   {"inline", inline_calls},
                                   {"mark-failures", mark_failures},
                                   {"closure", open_closure},
                                   {"bounds", check_bounds},
                                   {"geometry", lower_geometry},
                                   {"unroll-hints", limit_unroll_hints},
                                   {"simplify", simplify},
                                   {"reopen-closure", reopen_closure},
                                   {"print", lower_printing},
                                   {"validate", validate},
                                   {"expand-math", expand_math},
                                   {"observed", fold_observed},
                                   {"pointer-facts", apply_pointer_facts},
                                   {"failures", lower_failures},
                                   {"signature", finish_signature},
                                   {"measure", measure}};

std::span<const stage> target_stages(program::code_format format) {
  switch (format) {
  case program::code_format::spirv:
    return spirv_stages();
  case program::code_format::ptx:
    return ptx_stages();
  default:
    return cpu_stages();
  }
}

} // namespace

std::vector<stage> pipeline_for(program::code_format format) {
  std::vector<stage> stages(std::begin(common_stages), std::end(common_stages));
  llvm::append_range(stages, target_stages(format));
  return stages;
}

} // namespace kiln::jit
