// Turns a job into something that a device can launch, from the disk cache or through the JIT.
#include "program/builder.hpp"

#include "base/cache/dependencies.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/lifecycle/fork.hpp"
#include "base/lifecycle/imports.hpp"
#include "base/lifecycle/threads.hpp"
#include "base/settings.hpp"
#include "base/trace.hpp"
#include "jobs/fusion.hpp"
#include "program/background_builds.hpp"
#include "program/cached_build.hpp"
#include "program/front_end.hpp"
#include "program/modules.hpp"
#include "program/statistics.hpp"
#include "program/tuning_profile.hpp"

#include <algorithm>
#include <cctype>
#include <dlfcn.h>
#include <filesystem>

namespace kiln::format {

// Structured bindings make each of these fail to compile when its type gains a member.
#define KILN_ALL_FIELDS(type, ...)                                                                 \
  template <>                                                                                      \
  struct layout<program::type> {                                                                   \
    static void visit(auto& archive, auto& value) {                                                \
      auto& [__VA_ARGS__] = value;                                                                 \
      archive(__VA_ARGS__);                                                                        \
    }                                                                                              \
  };

KILN_ALL_FIELDS(target, format, processor, is_cpu, is_pocl, is_cuda, fp16, fp64, extensions,
                sub_group, parameters)
KILN_ALL_FIELDS(launch_geometry, local_size, has_offset, small_indices, whole_groups, linear_groups,
                spreads_items, runs_items_apart, partial_group)
KILN_ALL_FIELDS(linked_unit, bitcode, constants, has_plain_reducers)
KILN_ALL_FIELDS(function_alias, declared, definition)
KILN_ALL_FIELDS(known_bytes, offset, bytes)
KILN_ALL_FIELDS(pointer_fact, offset, allocation, alignment)
KILN_ALL_FIELDS(parameter, source, offset, size)
KILN_ALL_FIELDS(artifact, code, is_driver_binary, parameters, closure, closure_size, local_memory,
                sub_group_size, local_object_bytes, scratch_bytes, private_bytes, item_steps,
                failure_sites, prints, uses_globals, followed_pointers, may_follow_any_pointer,
                needs_collapsed_groups, awaits_previous_kernel, remarks)
KILN_ALL_FIELDS(same_pointer, offset, original)
KILN_ALL_FIELDS(index_term, operation, bits, first, second)
KILN_ALL_FIELDS(index_guard, smaller, larger, may_be_equal)
KILN_ALL_FIELDS(traced_access, pointer, offset, bytes, guards, writes, is_atomic)
KILN_ALL_FIELDS(footprint, obstacle, accesses, visited_extent, failure_sites, instructions,
                uses_group, has_loop, is_relaxed)

#undef KILN_ALL_FIELDS

} // namespace kiln::format

namespace kiln::program {
namespace {

std::string dump_prefix(const job& work, const format::digest& key) {
  const std::string& folder = settings::get().dump_dir;
  if (folder.empty()) {
    return {};
  }
  make_folders(folder, 0777);
  std::string name = work.kernel_name.substr(0, 80);
  std::ranges::replace_if(
      name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  return concat(folder, "/", name, "-", format::to_hex(key).substr(0, 8), ".");
}

std::size_t byte_count(const std::vector<known_bytes>& ranges) {
  std::size_t count = 0;
  for (const known_bytes& range : ranges) {
    count += range.bytes.size();
  }
  return count;
}

std::string list_specializations(const job& work) {
  std::string list;
  const auto add = [&](bool applies, const auto&... parts) {
    list += applies ? concat(list.empty() ? "" : ", ", parts...) : "";
  };
  std::string group;
  for (int axis = work.dimensions - 1; axis >= 0; --axis) {
    group += concat(work.geometry.local_size[axis], axis > 0 ? "x" : "");
  }
  const bool has_groups = work.kind == abi::launch_kind::nd_range || !work.target.is_cpu;
  add(has_groups && work.geometry.local_size[0] != 0, "group size ", group);
  add(work.geometry.small_indices, "32-bit indices");
  add(!work.pointers.empty(), work.pointers.size(), " pointers");
  add(!work.known.empty(), byte_count(work.known), " bytes of constants");
  add(!work.observed.empty(), work.observed.size(), " observed arguments");
  add(work.units.size() > 1, work.units.size() - 1, " linked units");
  add(work.check_bounds, "bounds checks");
  return list.empty() ? "nothing" : list;
}

std::string list_times(const job_result& result) {
  constexpr double shortest_shown = 50e-6;
  std::string stages;
  for (const auto& [stage, seconds] : result.times) {
    stages +=
        seconds < shortest_shown ? "" : concat(", ", stage, " ", format_milliseconds(seconds));
  }
  return stages;
}

/// Throws unless the JIT has succeeded.
void check(const job& work, const job_result& result) {
  const std::string kernel = concat("kernel '", work.kernel_name, "'");
  switch (result.status) {
  case job_status::compiled:
    return;
  case job_status::invalid_kernel:
  case job_status::needs_whole_groups:
    fail(result.status == job_status::invalid_kernel ? errc::build : errc::nd_range, kernel,
         " cannot be built: ", result.message);
  case job_status::unsupported_kernel:
    fail(errc::kernel_not_supported, kernel, " cannot run on this device: ", result.message);
  default:
    fail(errc::build, "Kiln failed to compile ", kernel, " ", result.message,
         "\nThis is a fault in Kiln; KILN_DUMP_DIR saves the code for a report.");
  }
}

/// The first job waits for the loader's lock, with nothing waiting for it in turn: a library's
/// constructor may be making the queue.
void load_compilers_soon() {
  run_in_background([] {
    const bool compiles_text = program_imports({"4kiln7codelet11from_source"});
    std::ignore = dlsym(RTLD_DEFAULT, "kiln_jit_compile");
    build_in_background([compiles_text] {
      const fork_delay until_loaded;
      try {
        if (compiles_text) {
          start_front_end();
        }
        preload_module("kiln-jit");
      } catch (const sycl::exception&) {
        return; // Whatever needs them will meet the same error.
      }
    });
  });
}

const format::digest& libdevice_stamp() {
  static const format::digest stamp = cache::file_stamp(libdevice_path());
  return stamp;
}

/// Each export has a type of its own.
template <typename Function>
Function* from_jit(const char* symbol) {
  check_llvm_is_whole();
  static auto* const function = reinterpret_cast<Function*>(load_from_module("kiln-jit", symbol));
  return function;
}

class footprint_recipe final : public recipe {
public:
  explicit footprint_recipe(const job& work) : work_(work) {}

  std::string load(std::string_view entry) override {
    return format::deserialize(entry, result) ? "" : unknown_layout;
  }

  product build() override {
    const trace_span span("compile", work_.kernel_name);
    job_result traced;
    result = {};
    from_jit<decltype(kiln_jit_trace)>("kiln_jit_trace")(work_, result, traced);
    check(work_, traced);
    return {format::serialize(result), is_logging() ? list_times(traced) : ""};
  }

  const std::string& name() const override { return work_.kernel_name; }
  std::string describe() const override {
    return concat("the footprint of kernel '", work_.kernel_name, "'");
  }

  footprint result;

private:
  const job& work_;
};

class kernel_recipe final : public recipe {
public:
  kernel_recipe(const job& work, const fusion* parts, loader& device,
                const std::string& device_name, head_start& ahead, const format::digest& key)
      : work_(work), parts_(parts), device_(device), device_name_(device_name), ahead_(ahead),
        key_(key) {}

  cache::disk_cache::lookup read(const format::digest& key) override { return ahead_.read(key); }

  std::string load(std::string_view entry) override {
    if (!settings::get().dump_dir.empty()) {
      return "KILN_DUMP_DIR is set";
    }
    artifact compiled;
    if (!format::deserialize(entry, compiled)) {
      return unknown_layout;
    }
    try {
      result = ahead_.take(key_);
      result = result ? result : device_.load(compiled, work_.kernel_name);
    } catch (const sycl::exception& refusal) {
      return concat("the device refused the cached binary (", refusal.what(), ")");
    }
    finish(std::move(compiled));
    return {};
  }

  product build() override {
    const trace_span span("compile", work_.kernel_name);
    job_result compiled = compile(work_, parts_);
    const stopwatch loading;
    result = device_.load(compiled.artifact, work_.kernel_name);
    ahead_.take(key_); // So that the next run knows of it.
    compiled.times.push_back({"driver", loading.seconds()});
    statistics.driver_nanoseconds += monotonic_nanoseconds() - loading.start;
    ++statistics.kernels_compiled;
    product made{format::serialize(compiled.artifact), is_logging() ? list_times(compiled) : ""};
    finish(std::move(compiled.artifact));
    return made;
  }

  const std::string& name() const override { return work_.kernel_name; }

  std::string describe() const override {
    const std::string& remarks = result->artifact.remarks;
    return concat("kernel '", work_.kernel_name, "' on ", device_name_, ", specialised for ",
                  list_specializations(work_), remarks.empty() ? "" : "; ", remarks, "; ",
                  code_size_, " bytes of code");
  }

  std::shared_ptr<executable> result;

private:
  void finish(artifact compiled) {
    code_size_ = compiled.code.size();
    result->artifact = std::move(compiled);
    result->artifact.code.clear();
    result->artifact.code.shrink_to_fit();
    result->name = work_.kernel_name;
    result->dimensions = work_.dimensions;
  }

  const job& work_;
  const fusion* parts_;
  loader& device_;
  const std::string& device_name_;
  head_start& ahead_;
  const format::digest key_;
  std::size_t code_size_ = 0;
};

} // namespace

job_result compile(const job& work, const fusion* parts) {
  job_result result;
  if (parts != nullptr) {
    from_jit<decltype(kiln_jit_fuse)>("kiln_jit_fuse")(work, *parts, result);
  } else {
    from_jit<decltype(kiln_jit_compile)>("kiln_jit_compile")(work, result);
  }
  check(work, result);
  return result;
}

builder::builder(loader& device, std::string device_name, feature_check check)
    : missing_feature(std::move(check)), device_(device), device_name_(std::move(device_name)) {}

void builder::while_starting(const std::function<void()>& start_device) const {
  const auto load_entry = [this](std::string_view entry) -> std::unique_ptr<executable> {
    artifact compiled;
    try {
      return format::deserialize(entry, compiled) ? device_.load(compiled, "") : nullptr;
    } catch (const sycl::exception&) {
      return nullptr; // The launch will try again, and log the cause.
    }
  };
  std::error_code unknown;
  const format::digest list = format::hash_values(
      build_identity(), device_.identity(),
      std::filesystem::read_symlink("/proc/self/exe", unknown).string(), "kernels");
  if (!head_start_.read_list(list)) {
    load_compilers_soon();
  }
  start_device();
  if (target().format == code_format::ptx) {
    libdevice_stamp(); // The first launch would otherwise search for the file.
  }
  head_start_.load_listed(load_entry);
}

format::digest builder::key_for(const job& work, const fusion* parts) const {
  [[maybe_unused]] const auto& [target, name, kind, dimensions, closure_size, closure_alignment,
                                geometry, units, aliases, known, observed, pointers, check_bounds,
                                checked_pointers, vectorize, libdevice, dump_prefix] = work;
  format::writer fused;
  if (parts != nullptr) {
    for (const auto& [kernel, closure_offset, block_offset] : parts->members) {
      fused(key_for(*kernel), closure_offset, block_offset);
    }
    fused(parts->same_pointers);
  }
  return format::hash_values(build_identity(), device_.identity(), target, kind, dimensions,
                             closure_size, closure_alignment, geometry, units, aliases, known,
                             observed, pointers, check_bounds, checked_pointers, vectorize,
                             libdevice.empty() ? format::digest{} : libdevice_stamp(), fused.bytes);
}

std::shared_ptr<executable> builder::load_cached(const job& work) const {
  const format::digest key = key_for(work);
  kernel_recipe kernel(work, nullptr, device_, device_name_, head_start_, key);
  load_from_cache(key, kernel);
  return kernel.result;
}

std::optional<std::uint64_t> builder::load_tuning_profile(const job& general) const {
  const auto entry = head_start_.read(profile_key(key_for(general))).value;
  std::uint64_t mask = 0;
  return entry && format::deserialize(*entry, mask) ? std::optional(mask) : std::nullopt;
}

std::shared_ptr<executable> builder::build(job work, const fusion* parts) const {
  const format::digest key = key_for(work, parts);
  work.dump_prefix = dump_prefix(work, key);
  kernel_recipe kernel(work, parts, device_, device_name_, head_start_, key);
  load_or_build(key, kernel);
  return kernel.result;
}

footprint builder::trace(const job& work) const {
  footprint_recipe traced(work);
  load_or_build(format::hash_values(key_for(work), "footprint"), traced);
  return std::move(traced.result);
}

} // namespace kiln::program
