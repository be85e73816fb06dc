// Turns a job into something that a device can launch, from the disk cache or through the JIT.
#include "program/builder.hpp"

#include "base/cache/dependencies.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/trace.hpp"
#include "program/modules.hpp"
#include "program/statistics.hpp"

#include <algorithm>
#include <cctype>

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

KILN_ALL_FIELDS(target, format, processor, is_cpu, is_pocl, fp16, fp64, extensions, sub_group,
                parameters)
KILN_ALL_FIELDS(launch_shape, local_size, has_offset, small_indices, whole_groups, linear_groups)
KILN_ALL_FIELDS(linked_unit, bitcode, constants)
KILN_ALL_FIELDS(function_alias, declared, definition)
KILN_ALL_FIELDS(known_bytes, offset, bytes)
KILN_ALL_FIELDS(pointer_fact, offset, allocation, alignment)
KILN_ALL_FIELDS(parameter, source, offset, size)
KILN_ALL_FIELDS(artifact, code, is_driver_binary, parameters, closure, closure_size, local_memory,
                sub_group_size, scratch_bytes, failure_sites, prints, remarks)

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
    group += concat(work.shape.local_size[axis], axis > 0 ? "x" : "");
  }
  const bool has_groups =
      work.kind == abi::launch_kind::nd_range || work.target.format != code_format::cpu;
  add(has_groups && work.shape.local_size[0] != 0, "group size ", group);
  add(work.shape.small_indices, "32-bit indices");
  add(!work.pointers.empty(), work.pointers.size(), " pointers");
  add(!work.known.empty(), byte_count(work.known), " bytes of constants");
  add(!work.observed.empty(), work.observed.size(), " observed arguments");
  add(work.units.size() > 1, work.units.size() - 1, " linked units");
  add(work.check_bounds, "bounds checks");
  return list.empty() ? "nothing" : list;
}

std::string with_remarks(const artifact& compiled) {
  return compiled.remarks.empty() ? "" : "; " + compiled.remarks;
}

std::shared_ptr<executable> finish(std::unique_ptr<executable> loaded, artifact compiled,
                                   const job& work) {
  compiled.code = std::string();
  loaded->artifact = std::move(compiled);
  loaded->artifact.code.shrink_to_fit();
  loaded->name = work.kernel_name;
  loaded->dimensions = work.dimensions;
  return loaded;
}

} // namespace

job_result compile(const job& work) {
  static auto* const run_jit = reinterpret_cast<decltype(&kiln_jit_compile)>(
      load_from_module("kiln-jit", "kiln_jit_compile"));
  job_result result;
  run_jit(work, result);
  const std::string kernel = concat("kernel '", work.kernel_name, "'");
  switch (result.status) {
  case job_status::compiled:
    return result;
  case job_status::invalid_kernel:
    fail(errc::build, kernel, " cannot be built: ", result.message);
  case job_status::unsupported_kernel:
    fail(errc::kernel_not_supported, kernel, " cannot run on this device: ", result.message);
  default:
    fail(errc::build, "Kiln failed to compile ", kernel, " ", result.message,
         "\nThis is a fault in Kiln; KILN_DUMP_DIR saves the code for a report.");
  }
}

builder::builder(loader& device, std::string device_name)
    : device_(device), device_name_(std::move(device_name)) {}

format::digest builder::key_for(const job& work) const {
  [[maybe_unused]] const auto& [target, name, kind, dimensions, closure_size, closure_alignment,
                                shape, units, aliases, known, observed, pointers, check_bounds,
                                checked_pointers, vectorize, libdevice, dump_prefix] = work;
  return format::hash_values(build_identity(), device_.identity(), target, kind, dimensions,
                             closure_size, closure_alignment, shape, units, aliases, known,
                             observed, pointers, check_bounds, checked_pointers, vectorize,
                             cache::file_stamp(libdevice));
}

std::string builder::describe(const job& work) const {
  return concat("kernel '", work.kernel_name, "' on ", device_name_, ", specialised for ",
                list_specializations(work));
}

std::shared_ptr<executable> builder::load_cached(const job& work) const {
  std::string why_missed;
  return load_cached(work, key_for(work), why_missed);
}

std::shared_ptr<executable> builder::load_cached(const job& work, const format::digest& key,
                                                 std::string& why_missed) const {
  if (!settings::get().dump_dir.empty()) {
    why_missed = "KILN_DUMP_DIR is set";
    return nullptr;
  }
  const stopwatch watch;
  cache::disk_cache::lookup found = cache::disk_cache::standard().load(key);
  artifact compiled;
  if (!found.value || !format::deserialize(*found.value, compiled)) {
    why_missed = found.value ? "its cache entry has an unknown layout" : found.why_missed;
    return nullptr;
  }
  std::unique_ptr<executable> loaded;
  try {
    loaded = device_.load(compiled, work.kernel_name);
  } catch (const sycl::exception& refusal) {
    why_missed = concat("the device refused the cached binary (", refusal.what(), ")");
    return nullptr;
  }
  ++statistics.disk_hits;
  trace_event("cache", work.kernel_name, watch.start, monotonic_nanoseconds());
  log_line(concat("disk cache hit: ", describe(work), with_remarks(compiled), "; load ",
                  format_milliseconds(watch.seconds())));
  return finish(std::move(loaded), std::move(compiled), work);
}

std::shared_ptr<executable> builder::build(job work) const {
  const format::digest key = key_for(work);
  std::string why_missed;
  if (auto cached = load_cached(work, key, why_missed)) {
    return cached;
  }
  const descriptor claim = cache::disk_cache::standard().claim(key);
  if (auto cached = load_cached(work, key, why_missed)) {
    return cached;
  }

  const trace_span span("compile", work.kernel_name);
  const stopwatch watch;
  work.dump_prefix = dump_prefix(work, key);
  job_result result = compile(work);
  const stopwatch loading;
  std::unique_ptr<executable> loaded = device_.load(result.artifact, work.kernel_name);
  result.times.push_back({"driver", loading.seconds()});
  statistics.driver_nanoseconds += monotonic_nanoseconds() - loading.start;
  cache::disk_cache::standard().store(key, format::serialize(result.artifact));

  ++statistics.kernels_compiled;
  statistics.jit_nanoseconds += monotonic_nanoseconds() - watch.start;
  if (is_logging()) {
    std::string stages;
    for (const auto& [stage, seconds] : result.times) {
      constexpr double shortest_shown = 50e-6;
      stages +=
          seconds < shortest_shown ? "" : concat(", ", stage, " ", format_milliseconds(seconds));
    }
    log_line(concat("compiled: ", describe(work), with_remarks(result.artifact), "; ",
                    result.artifact.code.size(), " bytes of code; missed: ", why_missed, "; total ",
                    format_milliseconds(watch.seconds()), stages));
  }
  return finish(std::move(loaded), std::move(result.artifact), work);
}

} // namespace kiln::program
