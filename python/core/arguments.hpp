// Turns the Python objects of a launch into a kernel's arguments.
#pragma once

#include "buffer_view.hpp"
#include "dlpack.hpp"
#include "memory.hpp"

#include <sycl/ext/kiln.hpp>

#include <list>
#include <memory_resource>

namespace kiln::python {

namespace ext = sycl::ext::kiln;

struct specialized {
  nb::object value;
};

/// What Python's values must be checked against, beyond what the library checks.
struct parameter {
  enum class kind : std::uint8_t { pointer, signed_integer, unsigned_integer, floating, other };

  parameter(const ext::kernel& owner, const ext::kernel_parameter& described, std::size_t index);

  std::string description; ///< Opens a message.
  kind takes;
  std::size_t size;
  bool is_read_only;
};

/// It holds every array, so it must outlive the launch. Every member but `submit` needs the GIL.
class launch_arguments {
public:
  launch_arguments(queue_ref target, std::span<const parameter> parameters,
                   std::span<PyObject* const> values, std::size_t local_bytes,
                   std::pmr::memory_resource* room = std::pmr::new_delete_resource());

  /// Launches, between the copies of the host's arrays that the device needs.
  sycl::event submit(sycl::detail::text_launch launch) const;
  /// Has each kiln.Array follow its uses on other queues.
  void claim_arrays() const;
  /// Has the queue follow what other libraries have submitted since this was made.
  void follow_streams() const;
  /// Has each kiln.Array outlast a graph, and so the launches that follow it.
  void note_use(const sycl::event& use) const;

  /// Whether the caller or another library may read an array as soon as the launch returns.
  bool must_be_awaited() const;
  bool has_foreign_arrays() const { return !tensors_.empty(); }
  /// Keeps them alive. Its end needs the GIL.
  std::shared_ptr<void> share_foreign_arrays() const {
    return std::make_shared<decltype(tensors_)>(tensors_);
  }

private:
  /// Bytes of the host's memory, and the argument that points to them.
  struct host_range {
    std::byte* start;
    std::size_t bytes;
    bool is_written;
    std::size_t argument;
    std::byte* on_device = nullptr;
  };

  template <typename T>
  void push(const kiln_abi::argument_type& type, T value);
  template <typename T>
  void push_number(T value, bool is_specialized);
  void add_value(const parameter& wanted, nb::handle value, bool is_specialized);
  void add_integer(const parameter& wanted, nb::handle value, bool is_specialized);
  void add_array(const parameter& wanted, nb::handle value);
  void add_buffer(const parameter& wanted, nb::handle value);
  void add_tensor(const parameter& wanted, nb::handle value, dlpack_place place);
  void add_host_memory(const parameter& wanted, void* start, std::size_t bytes, element type);
  void stage_host_ranges();

  queue_ref queue_;
  std::pmr::vector<kiln_abi::argument> list_;
  std::pmr::vector<std::uint64_t> words_; ///< One for each of `list_`. It never grows.
  std::pmr::vector<nb::object> arrays_;
  std::pmr::list<buffer_view> buffers_;
  std::vector<nb::ndarray<nb::ro>> tensors_;
  std::vector<nb::object> on_gpu_; ///< The owners of those `tensors_` that have a stream.
  std::vector<host_range> host_ranges_;
  std::list<memory> stages_; ///< Last, so that its copies have ended before the arrays are let go.
  bool must_be_awaited_ = false;
};

} // namespace kiln::python
