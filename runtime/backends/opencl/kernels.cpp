// What the drivers make of the JIT's code, and how each kind is launched.
#include "opencl/kernels.hpp"

#include "base/text.hpp"
#include "device/axes.hpp"

#include <cstring>

namespace kiln::opencl {
namespace {

/// Enough for a driver to even out pieces of unequal cost, and for each to be a long run.
constexpr std::uint64_t pieces_per_core = 8;
/// A driver takes about as long to hand a piece to a thread as vectors take over so many steps.
constexpr std::uint64_t fewest_steps_in_piece = 100'000;
/// Past this, a launch whose groups need much memory has fewer pieces.
constexpr std::uint64_t most_bytes_per_core = std::uint64_t{8} << 20;

constexpr std::uint64_t whole_pages(std::uint64_t bytes) {
  constexpr std::uint64_t page = native::private_memory_alignment;
  return (bytes + page - 1) / page * page;
}

} // namespace

bool opencl_kernel::call::is_new(const void* value, std::size_t size) {
  position_ += size;
  if (!had_arguments_) {
    called_.arguments_.resize(position_);
  }
  std::byte* last = called_.arguments_.data() + position_ - size;
  const bool differs = !had_arguments_ || std::memcmp(last, value, size) != 0;
  std::memcpy(last, value, size);
  return differs;
}

void opencl_kernel::call::add(const void* value, std::size_t size) {
  if (is_new(value, size)) {
    KILN_CL(clSetKernelArg, called_.kernel.get(), index_, size, value);
  }
  ++index_;
}

void opencl_kernel::call::add_local_memory(std::size_t bytes) {
  if (is_new(&bytes, sizeof bytes)) {
    // OpenCL refuses a size of zero.
    KILN_CL(clSetKernelArg, called_.kernel.get(), index_, std::max<std::size_t>(bytes, 1), nullptr);
  }
  ++index_;
}

void opencl_kernel::call::enqueue(cl_command_queue queue, const std::array<std::size_t, 3>& global,
                                  const std::array<std::size_t, 3>& local, cl_event* event) {
  called_.has_arguments_ = true;
  const cl_int status = driver_of(queue).clEnqueueNDRangeKernel(
      queue, called_.kernel.get(), 3, nullptr, global.data(), local.data(), 0, nullptr, event);
  if (status != CL_SUCCESS) {
    fail_call(concat("launch of kernel '", called_.name, "'").c_str(), status);
  }
}

void item_kernel::enqueue(cl_command_queue queue, const runtime::prepared_launch& launch,
                          places memory, cl_event* event) {
  const program::launch_block& block = launch.layout.block;
  auto global = block.group_count;
  if (launch.layout.geometry.linear_groups) {
    global = {runtime::volume(global), 1, 1};
  }
  std::ranges::transform(global, block.local_size, global.begin(), std::multiplies());

  call next(*this, memory.model);
  for (const program::parameter& parameter : artifact.parameters) {
    const std::byte* source = parameter.source == program::parameter_source::closure
                                  ? launch.closure.data()
                                  : reinterpret_cast<const std::byte*>(&block);
    next.add(source + parameter.offset, parameter.size);
  }
  if (artifact.closure == program::closure_passing::by_value) {
    next.add(launch.closure.data(), (artifact.closure_size + 7) / 8 * 8);
  } else if (artifact.closure == program::closure_passing::by_address) {
    next.add(&memory.closure, sizeof memory.closure);
  }
  if (artifact.uses_local_memory) {
    next.add_local_memory(local_memory_bytes(block));
  }
  next.enqueue(queue, global, block.local_size, event);
}

native::piece_arguments piece_kernel::divide(const runtime::prepared_launch& launch) const {
  const program::launch_block& block = launch.layout.block;
  const bool has_groups = launch.layout.has_groups;
  const std::uint64_t items = runtime::volume(block.global_size);
  const std::uint64_t slots =
      native::slot_count(has_groups ? runtime::volume(block.local_size) : 1);
  native::piece_arguments given{};
  given.local_bytes = artifact.uses_local_memory ? whole_pages(local_memory_bytes(block)) : 0;
  given.arena_stride =
      given.local_bytes + whole_pages(artifact.private_bytes * slots) + native::arena_margin;
  const std::uint64_t for_each_core =
      std::clamp<std::uint64_t>(most_bytes_per_core / given.arena_stride, 1, pieces_per_core);
  given.pieces = std::min(for_each_core * device_.max_compute_units,
                          has_groups ? runtime::volume(block.group_count) : items);
  if (std::uint64_t steps = 0;
      !__builtin_mul_overflow(artifact.item_steps, launch.layout.points, &steps)) {
    given.pieces = std::min(given.pieces, 1 + steps / fewest_steps_in_piece);
  }
  given.cached_bytes_per_item = device_.global_mem_cache_size * 3 / 2 / items;
  return given;
}

std::size_t piece_kernel::workspace_bytes(const runtime::prepared_launch& launch) const {
  const native::piece_arguments given = divide(launch);
  return native::arena_margin + given.pieces * given.arena_stride;
}

void piece_kernel::enqueue(cl_command_queue queue, const runtime::prepared_launch& launch,
                           places memory, cl_event* event) {
  native::piece_arguments given = divide(launch);
  given.closure = reinterpret_cast<std::uintptr_t>(memory.closure);
  given.launch = reinterpret_cast<std::uintptr_t>(&launch.layout.block);
  given.arenas = reinterpret_cast<std::uintptr_t>(memory.workspace + native::arena_margin);
  call next(*this, memory.model);
  next.add(&given, sizeof given);
  next.enqueue(queue, {given.pieces, 1, 1}, {1, 1, 1}, event);
}

} // namespace kiln::opencl
