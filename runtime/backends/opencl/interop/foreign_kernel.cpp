// A kernel that the application made through OpenCL.
#include "opencl/interop/foreign_kernel.hpp"

#include "opencl/opencl_device.hpp"

namespace kiln::opencl {
namespace {

using role = program::indexed_argument::role;

/// In a closure, each is followed by the argument's bytes. All start on a whole word, where a
/// search for addresses finds them.
struct packed_argument {
  std::uint32_t index;
  role kind;
  std::uint64_t size;

  std::size_t padded_bytes() const { return kind == role::local_memory ? 0 : (size + 7) / 8 * 8; }
};

class foreign_code final : public opencl_code {
public:
  explicit foreign_code(owned<cl_kernel> native) : native_(std::move(native)) {}

  void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch, places memory,
               cl_event* event) override {
    // The application may launch one kernel from several threads, through several handles.
    static constinit std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto exposure = memory.model.expose_to(native_.get(), told_);
    for (std::size_t at = 0; at < launch.closure.size();) {
      packed_argument next{};
      std::memcpy(&next, launch.closure.data() + at, sizeof next);
      set(next, launch.closure.data() + at + sizeof next, memory.model);
      at += sizeof next + next.padded_bytes();
    }
    const program::launch_block& block = launch.layout.block;
    KILN_CL(clEnqueueNDRangeKernel, queue, native_.get(), launch.layout.dimensions,
            block.global_offset.data(), block.global_size.data(),
            launch.layout.has_groups ? block.local_size.data() : nullptr, 0, nullptr, event);
  }

private:
  void set(const packed_argument& argument, const std::byte* value, const memory_model& model) {
    if (argument.kind == role::address) {
      const void* address = nullptr;
      std::memcpy(&address, value, sizeof address);
      model.set_argument(native_.get(), argument.index, address);
    } else {
      KILN_CL(clSetKernelArg, native_.get(), argument.index, argument.size,
              argument.kind == role::value ? value : nullptr);
    }
  }

  owned<cl_kernel> native_;
  std::uint64_t told_ = 0;
};

} // namespace

foreign_kernel::foreign_kernel(cl_kernel native)
    : kernel(description_), native_(native),
      description_{.name = query_text(native, CL_KERNEL_FUNCTION_NAME),
                   .is_kernel = true,
                   .kind = abi::launch_kind::nd_range,
                   .closure_alignment = alignof(packed_argument)},
      argument_count_(query<cl_uint>(native, CL_KERNEL_NUM_ARGS)),
      code_(std::make_shared<foreign_code>(owned<cl_kernel>::share(native))) {
  code_->name = description_.name;
}

std::string foreign_kernel::pack(std::span<const program::indexed_argument> arguments) const {
  std::string closure;
  for (const auto& [index, kind, size, bytes] : arguments) {
    const packed_argument head{index, kind, size};
    closure.append(reinterpret_cast<const char*>(&head), sizeof head);
    closure.append(bytes).append(head.padded_bytes() - bytes.size(), '\0');
  }
  return closure;
}

std::string foreign_kernel::attribute_text() const {
  return query_text(native(), CL_KERNEL_ATTRIBUTES);
}

program::kernel_limits foreign_kernel::limits_on(const program::builder& device) const {
  cl_device_id id = static_cast<const program_loader&>(device.device()).device().id();
  const auto read = [&](cl_uint name, auto value) {
    KILN_CL(clGetKernelWorkGroupInfo, native(), id, name, sizeof value, &value, nullptr);
    return value;
  };
  program::kernel_limits limits{.most_work_items = read(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}),
                                .private_bytes = read(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{})};
  const auto required = read(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>{});
  if (required[0] != 0) {
    limits.attributes.required_work_group_size.assign(required.rbegin(), required.rend());
  }
  return limits;
}

} // namespace kiln::opencl
