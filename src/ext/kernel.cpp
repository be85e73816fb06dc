// The out-of-line part of kiln::kernel: from a launch's arguments to a closure.
#include <sycl/ext/kiln/kernel.hpp>
#include <sycl/ext/kiln/link.hpp>

#include "api/buffer_state.hpp"
#include "api/group_state.hpp"
#include "ext/kernel_state.hpp"
#include "ext/precompile.hpp"
#include "program/arguments.hpp"

#include <memory_resource>

namespace sycl::detail {
namespace {

namespace program = kiln::program;
using kiln::abi::argument;
using kiln::abi::argument_kind;

text_kernel_state& kernel_state_of(const ext::kiln::kernel& code) {
  return *internals::state(code);
}

template <typename T>
T read(const argument& given, std::size_t offset = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(given.bytes) + offset, sizeof value);
  return value;
}

/// A local accessor starts with its offset and its range. Sizes past 32 bits suit no device.
kiln::format::local_pointer local_pointer_for(const argument& given) {
  const auto narrow = [](std::uint64_t size) { return std::min<std::uint64_t>(size, UINT32_MAX); };
  std::uint64_t bytes = narrow(given.type->element_size);
  for (int axis = 1; axis <= std::max<int>(given.type->dimensions, 1); ++axis) {
    bytes = narrow(bytes * narrow(read<std::size_t>(given, axis * sizeof(std::size_t))));
  }
  return {static_cast<std::uint32_t>(read<std::size_t>(given)), static_cast<std::uint32_t>(bytes)};
}

/// A launch's arguments, checked and laid out. Most launches allocate nothing for it.
class packed_arguments {
public:
  /// Without `open`, as for `precompile`, an accessor to a buffer has no address.
  packed_arguments(const text_launch& launch, handler* open)
      : code_(*kernel_state_of(*launch.kernel).code), open_(open) {
    const std::span given(launch.arguments, launch.argument_count);
    const std::size_t wanted = code_.parameters().size();
    const auto is_size = [](const argument& each) {
      return each.type->kind == argument_kind::local_memory;
    };
    // One local accessor too many is the `extern __shared__` array.
    std::size_t count = given.size() - std::ranges::count_if(given, is_size);
    count -= count == wanted + 1 && given.back().type->kind == argument_kind::local_accessor &&
             read<std::size_t>(given.back()) == 0;
    if (count != wanted) {
      program::refuse_argument_count(code_, count);
    }
    closure_.resize(code_.record().closure_size);
    for (const argument& each : given) {
      if (is_size(each)) {
        dynamic_bytes_ = read<std::size_t>(each);
      } else if (ways_.size() < wanted) {
        ways_ += static_cast<char>(add(ways_.size(), each));
      }
    }
    if (dynamic_bytes_ != 0 && open != nullptr && group_of(*open).request.local_bytes != 0) {
      fail(errc::kernel_argument, "the launch of kernel '", code_.record().name,
           "' has both kiln::local_memory and a local accessor, which would overlap");
    }
    form_ = &code_.form(launch.dimensions, ways_);
    if (std::ranges::equal(code_.parameters(), given, program::is_copied)) {
      code_.note_as_copied(launch.dimensions, given, *form_);
    }
  }

  const kiln::format::record& record() const { return form_->record(); }

  void fill(runtime::launch_request& request) const {
    request.local_bytes += std::min(dynamic_bytes_, runtime::excessive_bytes);
    std::ranges::copy(closure_, request.start_closure(*form_, closure_.size()));
  }

private:
  program::passing add(std::size_t index, const argument& given) {
    program::check_argument(code_, index, given);
    const kiln::format::kernel_parameter& parameter = code_.parameters()[index];
    const bool is_pointer = parameter.kind == argument_kind::pointer;
    std::byte* place = closure_.data() + parameter.offset;
    const argument_kind kind = given.type->kind;
    const void* address = kind == argument_kind::accessor ? require(given) : nullptr;
    if (is_pointer && kind == argument_kind::accessor) {
      std::memcpy(place, static_cast<const void*>(&address), sizeof address);
    } else if (is_pointer && kind == argument_kind::local_accessor) {
      const kiln::format::local_pointer local = local_pointer_for(given);
      std::memcpy(place, &local, sizeof local);
      return program::passing::local_pointer;
    } else {
      program::store_argument(code_, index, given, closure_.data());
    }
    return given.type->is_specialized ? program::passing::specialized : program::passing::plain;
  }

  /// Returns the address of the accessor's first element.
  const void* require(const argument& given) const {
    auto* elements = static_cast<accessor_state*>(read<kiln::abi::accessor_slot>(given).state);
    if (elements == nullptr || open_ == nullptr) {
      return nullptr;
    }
    add_requirement(*open_, *elements);
    group_state& group = group_of(*open_);
    const runtime::requirement& use = requirement_for(group, elements);
    if (use.device != memory_of(group.queue->device)) {
      fail(errc::kernel_argument, "kernel '", code_.record().name,
           "' is given an accessor for host tasks");
    }
    return elements->elements(use.device).start;
  }

  const program::text_kernel& code_;
  handler* open_;
  std::array<std::byte, 1024> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<std::byte> closure_{&memory_};
  std::pmr::string ways_{&memory_};
  std::size_t dynamic_bytes_ = 0;
  program::jit_kernel* form_ = nullptr;
};

runtime::launch_layout lay_out(const kiln::format::record& kernel, const text_launch& launch,
                               const runtime::device& device) {
  return runtime::lay_out(kernel, {launch.dimensions, launch.global, launch.local, launch.offset},
                          device.info);
}

void set_range(group_state& group, const kiln::format::record& kernel, const text_launch& launch) {
  const runtime::launch_layout layout = lay_out(kernel, launch, group.queue->device);
  group.claim_action();
  group.request.layout = layout;
}

/// For the usual launch, whose types an earlier one has checked.
void copy_arguments(runtime::launch_request& request, program::jit_kernel& form,
                    const program::text_kernel& code, const kiln::abi::argument* given) {
  std::byte* closure = request.start_closure(form, form.record().closure_size);
  std::memset(closure, 0, form.record().closure_size);
  for (const kiln::format::kernel_parameter& parameter : code.parameters()) {
    // A call to memcpy costs more than the rest of a pointer's or a number's share of the launch.
    const void* bytes = (given++)->bytes;
    if (parameter.size == 8) {
      std::memcpy(closure + parameter.offset, bytes, 8);
    } else if (parameter.size == 4) {
      std::memcpy(closure + parameter.offset, bytes, 4);
    } else {
      std::memcpy(closure + parameter.offset, bytes, parameter.size);
    }
  }
}

} // namespace

void set_text_kernel(handler& open, const text_launch& launch) {
  group_state& group = group_of(open);
  text_kernel_state& state = kernel_state_of(*launch.kernel);
  if (program::jit_kernel* form = state.code->form_if_copied(
          launch.dimensions, {launch.arguments, launch.argument_count})) {
    set_range(group, form->record(), launch);
    copy_arguments(group.request, *form, *state.code, launch.arguments);
  } else {
    const packed_arguments packed(launch, &open);
    set_range(group, packed.record(), launch);
    packed.fill(group.request);
  }
  group.request.codelets = state.codelets;
  group.buffers.emplace_back(&state); // It may be a temporary.
}

event precompile_text_kernel(const queue& target, const text_launch& launch) {
  const packed_arguments packed(launch, nullptr);
  runtime::launch_request request{.layout =
                                      lay_out(packed.record(), launch, state_of(target).device)};
  packed.fill(request);
  request.codelets = kernel_state_of(*launch.kernel).codelets;
  return prepare_in_background(target, request);
}

} // namespace sycl::detail

namespace sycl::ext::kiln {
namespace {

namespace program = ::kiln::program;

kernel make_kernel(std::shared_ptr<const program::text_kernel> code,
                   std::shared_ptr<const program::codelet_set> codelets) {
  detail::ref state(new detail::text_kernel_state);
  state->code = std::move(code);
  state->codelets = std::move(codelets);
  return detail::internals::make<kernel>(std::move(state));
}

} // namespace

std::string kernel::name() const { return state_->code->record().name; }

std::vector<kernel_parameter> kernel::parameters() const {
  std::vector<kernel_parameter> list;
  for (const ::kiln::format::kernel_parameter& each : state_->code->parameters()) {
    list.push_back({each.name, each.type, each.size});
  }
  return list;
}

kiln::kernel codelet::kernel(std::string_view name) const {
  const program::codelet_set& set = detail::set_of(handle_);
  const auto& found = set.kernels.find_or_add(
      [&](const program::named_kernel& each) { return each.name == name; },
      [&] {
        return program::named_kernel{std::string(name),
                                     program::text_kernel::find(set.codelets().front(), name)};
      });
  return make_kernel(found.kernel, nullptr);
}

std::vector<std::string> codelet::kernel_names() const {
  return program::kernel_names(*detail::set_of(handle_).codelets().front());
}

kernel link(const kernel& code, const std::vector<codelet>& codelets) {
  const detail::text_kernel_state& state = detail::kernel_state_of(code);
  program::codelet_set::members all = detail::set_of(detail::codelet_handle(codelets)).codelets();
  if (state.codelets != nullptr) {
    all.insert(all.begin(), state.codelets->codelets().begin(), state.codelets->codelets().end());
  }
  const detail::codelet_handle both(program::codelet_set::create(std::move(all)));
  return make_kernel(state.code, detail::set_of(both).share());
}

} // namespace sycl::ext::kiln
