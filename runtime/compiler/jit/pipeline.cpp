// The order of the JIT's stages.
#include "jit/pipeline.hpp"

#include "jit/common/scopes.hpp"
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
                             {"hierarchy", spread_work_items},
                             {"host-instructions", lower_host_instructions},
                             {"long-double", fold_long_double},
                             {"short-floats", lower_short_floats},
                             {"local-objects", place_local_objects},
                             {"closure", open_closure},
                             {"bounds", check_bounds},
                             {"geometry", lower_geometry},
                             {"unroll-hints", limit_unroll_hints},
                             {"simplify", simplify},
                             {"system-scope", note_system_scope},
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

std::vector<stage> closing_stages(const program::target& device) {
  std::vector<stage> stages(std::begin(closing), std::end(closing));
  const target_hooks& hooks = hooks_for(device);
  if (hooks.first_stages != nullptr) {
    llvm::append_range(stages, hooks.first_stages());
  }
  llvm::append_range(stages, hooks.stages);
  return stages;
}

std::vector<stage> pipeline_for(const program::target& device) {
  std::vector<stage> stages(std::begin(opening), std::end(opening));
  llvm::append_range(stages, closing_stages(device));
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
