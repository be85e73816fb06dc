// Turns the launches of a recorded sequence into CUDA graphs.
//
// The nodes are added one by one. Capturing a stream would take copies and fills too, but fails if
// another of the program's threads waits for the whole device meanwhile.
#include "cuda/replay.hpp"

namespace kiln::cuda {
namespace {

/// Making a graph costs many launches, which a sequence that is updated for each run never repays.
constexpr std::uint64_t first_run_as_graph = 2;
constexpr std::size_t fewest_nodes = 2;

/// Whether the step is one launch, with no copy before or after it.
bool is_one_node(const runtime::sequence_step& step) {
  const auto* launch = std::get_if<runtime::prepared_launch>(&step.work);
  return launch != nullptr && !runtime::needs_counters_cleared(*launch) &&
         launch->code->artifact.closure != program::closure_passing::by_address;
}

owned<instance_handle> make_chain(std::span<const runtime::sequence_step> steps,
                                  cuda_device& owner) {
  graph_handle made = nullptr;
  KILN_CU(cuGraphCreate, &made, 0);
  const auto graph = own<&function_table::cuGraphDestroy>(owner.context(), made);
  std::vector<void*> parameters;
  node_handle last = nullptr;
  for (const runtime::sequence_step& step : steps) {
    const auto& launch = std::get<runtime::prepared_launch>(step.work);
    const kernel_call call =
        static_cast<const cuda_kernel&>(*launch.code).call_for(launch, parameters);
    node_handle before = last;
    KILN_CU(cuGraphAddKernelNode, &last, made, before != nullptr ? &before : nullptr,
            before != nullptr ? 1 : 0, &call);
  }
  instance_handle instance = nullptr;
  check("cuGraphInstantiate", owner.with_all_memory([&] {
    return driver.cuGraphInstantiateWithFlags(&instance, made, 0);
  }));
  return own<&function_table::cuGraphExecDestroy>(owner.context(), instance);
}

} // namespace

std::span<const replay::piece> replay::pieces_for(runtime::operation_sequence& sequence,
                                                  cuda_device& owner) {
  if (!sequence.translation) {
    sequence.translation = runtime::ref<counted>(new replay);
  }
  auto& self = static_cast<replay&>(*sequence.translation);
  if (++self.runs_ == first_run_as_graph) {
    const std::span steps(sequence.steps);
    for (std::size_t first = 0; first < steps.size();) {
      const auto rest = steps.subspan(first);
      const std::size_t count = std::ranges::find_if_not(rest, is_one_node) - rest.begin();
      if (count >= fewest_nodes) {
        self.pieces_.push_back({first, first + count, make_chain(rest.first(count), owner)});
      }
      first += count + 1;
    }
  }
  return self.pieces_;
}

} // namespace kiln::cuda
