// The stages that turn a kernel into native code for the host device.
#include "jit/targets/cpu/stages.hpp"

#include "jit/language/language.hpp"
#include "jit/math/math.hpp"
#include "jit/math/table.hpp"
#include "jit/passes.hpp"
#include "jit/targets/cpu/atomic_extrema.hpp"
#include "jit/targets/cpu/entry.hpp"
#include "jit/targets/cpu/exchange.hpp"
#include "jit/targets/cpu/inductions.hpp"
#include "jit/targets/cpu/local_atomics.hpp"
#include "jit/targets/cpu/loops.hpp"
#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/magnitudes.hpp"
#include "jit/targets/cpu/masks.hpp"
#include "jit/targets/cpu/math.hpp"
#include "jit/targets/cpu/narrow_counters.hpp"
#include "jit/targets/cpu/number_classes.hpp"
#include "jit/targets/cpu/pieces.hpp"
#include "jit/targets/cpu/prepare.hpp"
#include "jit/targets/cpu/waits.hpp"
#include "jit/targets/cpu/words.hpp"
#include "jit/targets/processor.hpp"
#include "jit/targets/targets.hpp"

namespace kiln::jit {
namespace cpu {
namespace {

using namespace llvm;

/// What passes from stage to stage while the kernel is apart, from cpu-item on.
struct kernel_parts {
  item_space space;
  DISubprogram* source = nullptr; ///< The kernel's debug information.
  Function* item = nullptr;       ///< Until it is cut into regions.
  std::string obstacle;           ///< Why the whole kernel is scalar, if it is.
  bool cuts_sub_groups = false;   ///< Scalar code stops at each operation of a sub-group.
  private_memory memory{item_argument::lane};
  region_graph graph;
  std::vector<plan> plans;
  std::vector<region_code> code;

  bool may_vectorize() const { return obstacle.empty(); }
};

kernel_parts& parts_of(compilation& work) {
  return *std::any_cast<kernel_parts>(&work.target_state);
}

bool is_one_item(const compilation& work) { return choose_item_space(work).is_one_item(); }

/// A stage that runs `Pass` on each function that is defined.
template <void (*Pass)(Function&)>
Error on_functions(compilation& work) {
  for (Function* function : to_vector(make_pointer_range(*work.module))) {
    if (!function->isDeclaration()) {
      Pass(*function);
    }
  }
  return Error::success();
}

/// A stage that a single task, or a group of one work-item, does without.
template <Error (*Stage)(compilation&)>
Error unless_one_item(compilation& work) {
  return is_one_item(work) ? Error::success() : Stage(work);
}

/// LLVM takes a vector of halves apart for most operations, and calls a library for some.
Error hold_halves_in_integers(compilation& work) {
  lower_halves(work.kernel(), processor_converts_half(work.job.target.processor));
  return Error::success();
}

Error remove_collectives(compilation& work) {
  remove_lone_collectives(work.kernel(), is_one_item(work), work.artifact.sub_group_size);
  return Error::success();
}

void sink_loads(Function& kernel) { for_each(kernel, move_loads_to_uses); }

Error order_control_flow(compilation& work) { return normalize_control_flow(work, "instsimplify"); }

Error pause_at_waits(compilation& work) {
  return choose_item_space(work).has_groups && pause_in_waits(work.kernel())
             ? run_kernel_passes(work, "loop-simplify,lcssa")
             : Error::success();
}

Error make_item(compilation& work) {
  auto& parts = work.target_state.emplace<kernel_parts>();
  parts.space = choose_item_space(work);
  parts.source = work.kernel().getSubprogram();
  parts.item = &make_item_function(work, parts.space);
  parts.obstacle = reason_for_scalar(work, *parts.item, parts.space);
  parts.cuts_sub_groups = !parts.may_vectorize() && uses_sub_groups(*parts.item);
  return Error::success();
}

Error place_private_arrays(compilation& work) {
  kernel_parts& parts = parts_of(work);
  if (parts.cuts_sub_groups || stops_for_group(*parts.item)) {
    parts.memory = private_memory(item_argument::item);
  }
  return parts.memory.adopt_allocas(*parts.item);
}

Error choose_axis(compilation& work) {
  if (kernel_parts& parts = parts_of(work); parts.may_vectorize()) {
    choose_lane_axis(work, *parts.item, parts.space);
  }
  return Error::success();
}

Error exchange_in_memory(compilation& work) {
  if (kernel_parts& parts = parts_of(work); parts.cuts_sub_groups) {
    exchange_through_memory(*parts.item, parts.memory, work.artifact.sub_group_size);
  }
  return Error::success();
}

Error cut_into_regions(compilation& work) {
  kernel_parts& parts = parts_of(work);
  parts.graph =
      cut_at_barriers(*std::exchange(parts.item, nullptr), parts.memory, parts.cuts_sub_groups);
  return Error::success();
}

Error tidy_regions(compilation& work) {
  const kernel_parts& parts = parts_of(work);
  return parts.may_vectorize() && parts.graph.regions.size() > 1
             ? normalize_control_flow(work, "early-cse,adce,simplifycfg")
             : Error::success();
}

Error unroll_row_walks(compilation& work) {
  const kernel_parts& parts = parts_of(work);
  const auto mark = [](const region& each) { return mark_row_walks(*each.body); };
  if (!parts.may_vectorize() || count_if(parts.graph.regions, mark) == 0) {
    return Error::success();
  }
  return normalize_control_flow(
      work, "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,simplifycfg");
}

Error join_words(compilation& work) {
  if (const kernel_parts& parts = parts_of(work); parts.may_vectorize()) {
    for_each(parts.graph.regions, [](const region& each) { join_narrow_accesses(*each.body); });
  }
  return Error::success();
}

Error plan_regions(compilation& work) {
  kernel_parts& parts = parts_of(work);
  for (const region& each : parts.graph.regions) {
    const bool is_scalar =
        !parts.may_vectorize() || (each.waits && !relies_on_lock_step(*each.body));
    parts.plans.push_back(is_scalar ? plan{} : choose_plan(work, *each.body, parts.space));
  }
  std::string& remarks = work.artifact.remarks;
  remarks += remarks.empty() ? "" : "; ";
  remarks +=
      parts.may_vectorize() ? describe(parts.plans, parts.space) : "scalar: " + parts.obstacle;
  return Error::success();
}

Error vectorize_regions(compilation& work) {
  kernel_parts& parts = parts_of(work);
  parts.code = compile_regions(work, parts.space, parts.graph, parts.plans);
  return Error::success();
}

Error write_entry(compilation& work) {
  const kernel_parts& parts = parts_of(work);
  emit_entry(work, parts.space, parts.graph, parts.code, parts.memory).setSubprogram(parts.source);
  return Error::success();
}

Error inline_into_entry(compilation& work) {
  inline_regions(work.kernel());
  return Error::success();
}

Error simplify(compilation& work) {
  const auto is_scalar = [](const plan& each) { return !each.careful; };
  std::string passes = "sroa,early-cse<memssa>,simplifycfg,adce,loop-mssa(licm,loop-deletion)";
  if (work.job.vectorize && any_of(parts_of(work).plans, is_scalar)) {
    passes += ",loop-vectorize,slp-vectorizer,early-cse,adce";
  }
  return run_passes(work, "function(" + passes + ",simplifycfg)");
}

Error emit(compilation& work) {
  return emit_object(work, any_of(parts_of(work).plans, std::mem_fn(&plan::hides_latency)));
}

constexpr stage to_vectors[] = {
    {"cpu-zeros", order_zeros},
    {"cpu-machine", select_machine},
    {"cpu-carry", carry_stored_values},
    {"cpu-halves", hold_halves_in_integers},
    {"cpu-classes", on_functions<compare_for_classes>},
    {"cpu-magnitudes", on_functions<settle_magnitude_tests>},
    {"cpu-hints", on_functions<remove_hints>},
    {"cpu-collectives", remove_collectives},
    {"cpu-copies", unless_one_item<on_functions<expand_memory_intrinsics>>},
    {"cpu-scalarize", unless_one_item<on_functions<split_vectors>>},
    {"cpu-sink-loads", unless_one_item<on_functions<sink_loads>>},
    {"cpu-control-flow", unless_one_item<order_control_flow>},
    {"cpu-counters", unless_one_item<on_functions<cut_counters_at_uses>>},
    {"cpu-waits", unless_one_item<pause_at_waits>},
    {"cpu-item", make_item},
    {"cpu-relax-atomics", on_functions<relax_local_atomics>},
    {"cpu-private", place_private_arrays},
    {"cpu-axis", choose_axis},
    {"cpu-exchange", exchange_in_memory},
    {"cpu-inductions", on_functions<split_inductions>},
    {"cpu-regions", cut_into_regions},
    {"cpu-tidy", tidy_regions},
    {"cpu-row-walks", unroll_row_walks},
    {"cpu-words", join_words},
    {"cpu-plan", plan_regions},
    {"cpu-vectorize", vectorize_regions},
    {"cpu-entry", write_entry},
    {"cpu-inline", inline_into_entry},
    {"cpu-lower-atomics", on_functions<lower_local_atomics>},
    {"cpu-extrema", on_functions<read_extrema_first>}};

constexpr stage to_final_form[] = {{"cpu-pieces", on_functions<split_large_function>},
                                   {"cpu-simplify", simplify},
                                   {"cpu-masks", widen_masks},
                                   {"cpu-blocks", on_functions<split_long_blocks>}};

constexpr stage stages[] = {{"cpu-math", lower_math}, {"cpu-emit", emit}};

} // namespace

std::span<const stage> vectorizing_stages() { return to_vectors; }

std::span<const stage> optimizing_stages() {
  static constexpr auto all = [] {
    std::array<stage, std::size(to_vectors) + std::size(to_final_form)> joined{};
    std::ranges::copy(to_final_form, std::ranges::copy(to_vectors, joined.begin()).out);
    return joined;
  }();
  return all;
}

// Inlined, the library's code is vectorised with the kernel.
bool prefers_library(const program::target& device, const math::function& function) {
  return function.name != "rsqrt" || !processor_has_avx512(device.processor);
}

} // namespace cpu

constinit const target_hooks cpu_hooks{
    .first_stages = cpu::optimizing_stages,
    .stages = cpu::stages,
    .file_extension = ".o",
    .takes_closure_by_value = false,
    .has_fused_multiply_add =
        [](const program::target& device) { return processor_has_fma(device.processor); },
    .prefers_library = cpu::prefers_library};

} // namespace kiln::jit
