// Has the driver compile PTX, and loads its binaries.
#include "cuda/module_loader.hpp"

#include "base/error.hpp"
#include "base/lifecycle/libraries.hpp"
#include "cuda/cuda_device.hpp"
#include "device/axes.hpp"

#include <cctype>

namespace kiln::cuda {
namespace {

/// NVIDIA's tools show a kernel by its symbol, which must be an identifier that PTX does not use.
std::string symbol_for(const std::string& name) {
  constexpr std::size_t longest = 200;
  std::string symbol = "kiln_";
  for (const unsigned char character : name.substr(0, longest)) {
    if (std::isalnum(character) != 0 && character < 128) {
      symbol += static_cast<char>(character);
    } else if (symbol.back() != '_') {
      symbol += '_';
    }
  }
  return symbol + "_kernel";
}

/// The parameters' names start with the entry's.
std::string with_entry_named(std::string ptx, const std::string& symbol) {
  const std::string_view old = program::artifact::entry_name;
  for (std::size_t at = 0; (at = ptx.find(old, at)) != std::string::npos; at += symbol.size()) {
    ptx.replace(at, old.size(), symbol);
  }
  return ptx;
}

std::string assemble(context_handle context, std::string ptx, const std::string& name) {
  std::array<char, 8192> log{};
  std::array options{jit_option::error_log, jit_option::error_log_bytes, jit_option::line_table};
  const std::uintptr_t has_lines = ptx.find("\t.loc\t") != std::string::npos ? 1 : 0;
  std::array<void*, 3> values{log.data(), reinterpret_cast<void*>(log.size() - 1),
                              reinterpret_cast<void*>(has_lines)};
  link_handle started = nullptr;
  KILN_CU(cuLinkCreate, options.size(), options.data(), values.data(), &started);
  const auto linker = own<&function_table::cuLinkDestroy>(context, started);
  void* binary = nullptr;
  std::size_t bytes = 0;
  status code = driver.cuLinkAddData(started, jit_input::ptx, ptx.data(), ptx.size() + 1,
                                     "kernel.ptx", 0, nullptr, nullptr);
  if (code == status::success) {
    code = driver.cuLinkComplete(started, &binary, &bytes);
  }
  if (code != status::success && log[0] != '\0') {
    fail(errc::build, "the CUDA driver could not build kernel '", name, "':\n", log.data());
  }
  check(concat("build of kernel '", name, "'"), code);
  return {static_cast<const char*>(binary), bytes};
}

} // namespace

kernel_call cuda_kernel::call_for(const runtime::prepared_launch& launch,
                                  std::vector<void*>& parameters, void** closure_copy) const {
  const program::launch_block& block = launch.layout.block;
  // The driver only reads them.
  auto* closure = const_cast<std::byte*>(launch.closure.data());
  auto* values = reinterpret_cast<std::byte*>(const_cast<program::launch_block*>(&block));
  parameters.clear();
  for (const program::parameter& parameter : artifact.parameters) {
    const bool is_captured = parameter.source == program::parameter_source::closure;
    parameters.push_back((is_captured ? closure : values) + parameter.offset);
  }
  if (artifact.closure == program::closure_passing::by_value) {
    parameters.push_back(closure);
  } else if (artifact.closure == program::closure_passing::by_address) {
    parameters.push_back(static_cast<void*>(closure_copy));
  }

  kernel_call call{.function = entry_, .parameters = parameters.data()};
  std::ranges::copy(launch.layout.geometry.linear_groups
                        ? runtime::axes{runtime::volume(block.group_count), 1, 1}
                        : block.group_count,
                    call.grid);
  std::ranges::copy(block.local_size, call.block);
  call.shared_bytes = artifact.uses_local_memory ? local_memory_bytes(block) : 0;
  return call;
}

std::string module_loader::identity() const {
  return concat(device_.info.name, '\n', device_.info.driver_version);
}

// The cached form is the binary, then a zero byte and its symbol: kernels of different names share
// an entry if their code is the same.
std::unique_ptr<program::executable> module_loader::load(program::artifact& compiled,
                                                         const std::string& name) {
  context_handle context = device_.context();
  const context_scope scope(context);
  if (!compiled.is_driver_binary) {
    const guest_call compiling;
    const std::string symbol = symbol_for(name);
    compiled.code =
        concat(assemble(context, with_entry_named(compiled.code, symbol), name), '\0', symbol);
    compiled.is_driver_binary = true;
  }
  module_handle loaded = nullptr;
  check(concat("loading of kernel '", name, "'"), device_.with_all_memory([&] {
    return driver.cuModuleLoadData(&loaded, compiled.code.data());
  }));
  auto module = own<&function_table::cuModuleUnload>(context, loaded);
  function_handle entry = nullptr;
  KILN_CU(cuModuleGetFunction, &entry, loaded, &compiled.code[compiled.code.rfind('\0') + 1]);
  if (compiled.uses_local_memory) {
    // Without this a launch gets at most 48 KiB. Each still takes only what it asks for.
    KILN_CU(cuFuncSetAttribute, entry, function_attribute::max_dynamic_shared_bytes,
            static_cast<int>(device_.info.local_mem_size));
  }
  return std::make_unique<cuda_kernel>(std::move(module), entry);
}

} // namespace kiln::cuda
