// The order of the JIT's stages.
#include "jit/pipeline.hpp"

#include "jit/common/stages.hpp"
#include "jit/fusion/visits.hpp"
#include "jit/language/language.hpp"
#include "jit/math/math.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/IR/Verifier.h>

namespace kiln::jit {
namespace {

constexpr stage opening[] = {{"link", link_units},
                             {"visits", drop_visits},
                             {"c-library", define_c_library},
                             {"normalize-math", normalize_math},
                             {"inline", inline_calls},
                             {"calls", resolve_calls},
                             {"mark-failures", mark_failures},
                             {"failing-paths", cut_failing_paths},
                             {"host-instructions", lower_host_instructions},
                             {"long-double", fold_long_double},
                             {"bfloat", lower_bfloat},
                             {"local-objects", place_local_objects},
                             {"closure", open_closure},
                             {"bounds", check_bounds},
                             {"geometry", lower_geometry},
                             {"unroll-hints", limit_unroll_hints},
                             {"simplify", simplify},
                             {"reopen-closure", reopen_closure},
                             {"globals", lower_globals},
                             {"print", lower_printing},
                             {"validate", validate},
                             {"expand-math", expand_math}};

constexpr stage closing[] = {{"observed", fold_observed},
                             {"pointer-facts", apply_pointer_facts},
                             {"failures", lower_failures},
                             {"signature", finish_signature},
                             {"measure", measure}};

} // namespace

std::span<const stage> opening_stages() { return opening; }

std::vector<stage> closing_stages(program::code_format format) {
  std::vector<stage> stages(std::begin(closing), std::end(closing));
  llvm::append_range(stages, hooks_for(format).stages);
  return stages;
}

std::vector<stage> pipeline_for(program::code_format format) {
  std::vector<stage> stages(std::begin(opening), std::end(opening));
  llvm::append_range(stages, closing_stages(format));
  return stages;
}

llvm::Error verify(const compilation& work) {
  std::string faults = "it left invalid IR: ";
  llvm::raw_string_ostream out(faults);
  return work.artifact.code.empty() && llvm::verifyModule(*work.module, &out)
             ? llvm::createStringError(faults)
             : llvm::Error::success();
}

} // namespace kiln::jit
