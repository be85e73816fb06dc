// A kernel that the runtime owns, wherever it came from.
#pragma once

#include "program/builder.hpp"

#include <optional>
#include <span>

namespace kiln::program {

/// The codelets that `kiln::link` bound to a kernel.
class codelet_set;

/// The value that a command group or kernel bundle gave a `specialization_id`.
struct constant_value {
  const void* id;
  std::string bytes;
};

/// Tells which USM allocation or buffer an address lies in, or just past the end of. Allocations
/// must not touch, or a pointer past the end of one would be taken for the start of the next.
class allocation_finder {
public:
  virtual std::optional<allocation_bounds> find(const void* address) const = 0;

protected:
  ~allocation_finder() = default;
};

/// What a kernel's code may depend on.
struct code_request {
  /// The launch's copy, of `kernel::closure_room` bytes, with the accessors' addresses set.
  std::byte* closure = nullptr;
  const codelet_set* codelets = nullptr;
  std::span<const constant_value> constants;
  /// What is true of this launch. The code may assume less.
  launch_geometry geometry;
  const allocation_finder* allocations = nullptr;
  /// For a graph, which folds arguments itself: the code has none folded unasked, and a `replay`.
  bool is_recorded = false;
};

/// What `handler::set_arg` was given.
struct indexed_argument {
  enum class role : std::uint8_t { value, address, local_memory };

  std::uint32_t index = 0;
  role kind = role::value;
  std::size_t size = 0;
  std::string bytes; ///< Of the value or the address.
};

/// What the queries about a kernel on one device are worked out from.
struct kernel_limits {
  std::size_t most_work_items = SIZE_MAX;
  format::kernel_attributes attributes;
  std::size_t private_bytes = 0;
};

std::uint32_t sub_group_size_for(const format::record& kernel, const target& device);

/// Thread-safe, and always held by a std::shared_ptr.
class kernel : public std::enable_shared_from_this<kernel> {
public:
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  virtual ~kernel() = default;

  /// Its name, captures and attributes. It holds bitcode only if Kiln compiles the kernel.
  const format::record& record() const { return record_; }
  /// The least room that a launch's copy of the closure needs, which `code_for` may fill.
  virtual std::size_t closure_room() const { return record_.closure_size; }

  /// Throws sycl::exception if the kernel cannot be built. Allocates nothing once it is warm.
  virtual std::shared_ptr<executable> code_for(const builder& device,
                                               const code_request& request) = 0;

  /// Nothing for a kernel whose arguments are the captures of a function object.
  virtual std::optional<std::uint32_t> argument_count() const { return std::nullopt; }
  /// For a kernel that has an `argument_count`: the closure that stands for the arguments.
  virtual std::string pack(std::span<const indexed_argument> /*arguments*/) const { return {}; }

  /// The answer to `info::kernel::attributes`.
  virtual std::string attribute_text() const;
  virtual kernel_limits limits_on(const builder& /*device*/) const {
    return {.attributes = record_.attributes};
  }

protected:
  /// `described` is not read before the constructor returns.
  explicit kernel(const format::record& described) : record_(described) {}

private:
  const format::record& record_;
};

} // namespace kiln::program
