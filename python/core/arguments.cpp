// Turns the Python objects of a launch into a kernel's arguments.
#include "arguments.hpp"

namespace kiln::python {
namespace {

using sycl::detail::argument_type_of;

/// A staged array keeps its place within this, and so its alignment.
constexpr std::size_t stage_alignment = 256;

[[noreturn]] void refuse(PyObject* type, const parameter& wanted, const std::string& why) {
  PyErr_SetString(type, (wanted.description + why).c_str());
  nb::raise_python_error();
}

std::string cannot_take(nb::handle value) {
  return std::string("cannot take this ") + nb::inst_name(value).c_str();
}

parameter::kind kind_of(std::string_view type) {
  using enum parameter::kind;
  if (const std::size_t star = type.rfind('*');
      star != std::string_view::npos && type.find('>', star) == std::string_view::npos) {
    return pointer;
  }
  if (type.ends_with(" &")) {
    type.remove_suffix(2);
  }
  const std::string_view word = type.substr(type.find_last_of(" :") + 1);
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) != 0;
  };
  return is_among({"float", "double", "half", "__half", "_Float16"})          ? floating
         : !is_among({"bool", "char", "short", "int", "long"})                ? other
         : word == "bool" || type.find("unsigned ") != std::string_view::npos ? unsigned_integer
                                                                              : signed_integer;
}

const std::string read_only = "cannot take a read-only array; make the parameter const";
const std::string not_contiguous =
    "cannot take an array that is not contiguous in C's order; numpy.ascontiguousarray or a "
    "tensor's contiguous() makes a copy that is";

} // namespace

parameter::parameter(const ext::kernel& owner, const ext::kernel_parameter& described,
                     std::size_t index)
    : description("parameter " + std::to_string(index + 1) + " of kernel '" + owner.name() +
                  "', '" + described.name + "', has the type '" + described.type + "' and "),
      takes(kind_of(described.type)), size(described.size),
      is_read_only(described.type.starts_with("const ")) {}

launch_arguments::launch_arguments(queue_ref target, std::span<const parameter> parameters,
                                   std::span<PyObject* const> values, std::size_t local_bytes,
                                   std::pmr::memory_resource* room)
    : queue_(std::move(target)), list_(room), words_(values.size() + 1, room), arrays_(room),
      buffers_(room) {
  list_.reserve(words_.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const nb::handle value = values[index];
    if (values.size() != parameters.size()) {
      push_number(0, false); // The library will say what the kernel takes.
    } else if (parameters[index].takes == parameter::kind::pointer) {
      add_array(parameters[index], value);
    } else {
      add_value(parameters[index], value, false);
    }
  }
  if (local_bytes != 0) {
    push(argument_type_of<ext::local_memory>, local_bytes);
  }
  stage_host_ranges();
}

template <typename T>
void launch_arguments::push(const kiln_abi::argument_type& type, T value) {
  std::uint64_t& word = words_[list_.size()];
  // NOLINTBEGIN(bugprone-sizeof-expression): an argument may be a pointer.
  std::memcpy(&word, static_cast<const void*>(&value), sizeof value);
  list_.push_back({&type, &word, sizeof value});
  // NOLINTEND(bugprone-sizeof-expression)
}

template <typename T>
void launch_arguments::push_number(T value, bool is_specialized) {
  push(is_specialized ? argument_type_of<ext::specialized<T>> : argument_type_of<T>, value);
}

void launch_arguments::add_value(const parameter& wanted, nb::handle value, bool is_specialized) {
  using enum parameter::kind;
  if (PyFloat_Check(value.ptr()) && wanted.takes == floating) {
    return push_number(PyFloat_AsDouble(value.ptr()), is_specialized);
  }
  if (PyLong_Check(value.ptr())) {
    return add_integer(wanted, value, is_specialized);
  }
  if (nb::isinstance<specialized>(value)) {
    return add_value(wanted, nb::cast<specialized&>(value).value, true);
  }
  if (PyFloat_Check(value.ptr()) || PyObject_CheckBuffer(value.ptr()) == 0) {
    refuse(PyExc_TypeError, wanted, cannot_take(value));
  }
  const buffer_view& bytes = buffers_.emplace_back(value, PyBUF_FULL_RO);
  const std::optional<element> type = element::of(bytes);
  if (type && bytes.ndim == 0 && wanted.takes == floating && type->kind == 'f' &&
      type->bytes == sizeof(float)) {
    float number = 0; // The usual one, and so without a call into Python.
    std::memcpy(&number, bytes.buf, sizeof number);
    return push_number(number, is_specialized);
  }
  if (type && bytes.ndim == 0 && type->kind != 'V' && type->kind != 'c') {
    return add_value(wanted, value.attr("item")(), is_specialized); // One of NumPy's numbers.
  }
  if (!type || wanted.takes != other || PyBuffer_IsContiguous(&bytes, 'C') == 0) {
    refuse(PyExc_TypeError, wanted, cannot_take(value));
  }
  const structure* own = bytes.size() == type->bytes ? type->members : nullptr;
  if (type->kind != 'V' && type->bytes > 1) { // Numbers are checked as the members of a structure.
    const nb::module_ numpy = nb::module_::import_("numpy");
    nb::list members;
    members.append(nb::make_tuple("numbers", numpy.attr("asarray")(value).attr("dtype"),
                                  nb::make_tuple(bytes.size() / type->bytes)));
    own = &structure::of(numpy.attr("dtype")(members));
  }
  if (own != nullptr) {
    list_.push_back(
        {is_specialized ? &own->specialized_value : &own->value, bytes.buf, bytes.size()});
    return;
  }
  static constexpr auto specialized_bytes = [] {
    auto same = sycl::detail::untyped_argument;
    same.is_specialized = true;
    return same;
  }();
  list_.push_back({is_specialized ? &specialized_bytes : &sycl::detail::untyped_argument, bytes.buf,
                   bytes.size()});
}

// C++ would wrap a number that does not fit. An enumeration may have either sign.
void launch_arguments::add_integer(const parameter& wanted, nb::handle value, bool is_specialized) {
  using enum parameter::kind;
  if (wanted.takes == floating) {
    return push_number(nb::cast<double>(nb::float_(value)), is_specialized);
  }
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  const std::size_t bits = 8 * wanted.size;
  if (std::uint64_t large = 0;
      overflow != 0 && bits == 64 && wanted.takes != signed_integer && nb::try_cast(value, large)) {
    return push_number(large, is_specialized);
  }
  const std::int64_t from_sign_up = number >> (std::min<std::size_t>(bits, 64) - 1);
  const std::int64_t lowest = wanted.takes == unsigned_integer ? 0 : -1;
  const std::int64_t highest = wanted.takes == signed_integer ? 0 : 1;
  if (overflow != 0 || from_sign_up < lowest || from_sign_up > highest) {
    refuse(PyExc_OverflowError, wanted, std::string("cannot hold ") + nb::str(value).c_str());
  }
  push_number(number, is_specialized);
}

void launch_arguments::add_array(const parameter& wanted, nb::handle value) {
  if (memory* own = nullptr; value.is_none()) {
    push(argument_type_of<void*>, static_cast<void*>(nullptr));
  } else if (nb::try_cast(value, own, false)) {
    if (own->user != queue_ && own->user->device != queue_->device) {
      refuse(PyExc_ValueError, wanted, "cannot take an array that is on another device");
    }
    push(own->pointer_type, own->data);
    arrays_.push_back(nb::borrow(value));
  } else if (const std::optional<dlpack_place> place = place_of(value);
             // CuPy's and JAX's arrays have the buffer protocol, which fails on a GPU.
             PyObject_CheckBuffer(value.ptr()) != 0 && (!place || place->is_on_host())) {
    add_buffer(wanted, value);
  } else if (place) {
    add_tensor(wanted, value, *place);
  } else {
    refuse(PyExc_TypeError, wanted, cannot_take(value) + "; pass an array");
  }
}

void launch_arguments::add_buffer(const parameter& wanted, nb::handle value) {
  const buffer_view& array = buffers_.emplace_back(value, PyBUF_FULL_RO);
  const std::optional<element> type = element::of(array);
  if (!type) {
    refuse(PyExc_TypeError, wanted,
           std::string("cannot take elements of the format '") + array.format +
               "': they must be numbers or structures of them, in this machine's byte order");
  }
  if (PyBuffer_IsContiguous(&array, 'C') == 0) {
    refuse(PyExc_ValueError, wanted, not_contiguous);
  }
  if (array.readonly != 0 && !wanted.is_read_only) {
    refuse(PyExc_ValueError, wanted, read_only);
  }
  add_host_memory(wanted, array.buf, array.size(), *type);
}

void launch_arguments::add_tensor(const parameter& wanted, nb::handle value, dlpack_place place) {
  const bool is_on_host = place.is_on_host();
  if (!is_on_host && !place.is_reached_by(queue_->device)) {
    refuse(PyExc_ValueError, wanted,
           "cannot take an array that is on another device. One of CUDA's needs a queue on the "
           "same GPU, "
           "and the CUDA back end");
  }
  const nb::object capsule = capsule_of(value, is_on_host ? nullptr : queue_.get());
  nb::ndarray<> writable;
  if (!wanted.is_read_only && !nb::try_cast(capsule, writable, false)) {
    refuse(PyExc_ValueError, wanted, read_only);
  }
  const auto& tensor =
      tensors_.emplace_back(wanted.is_read_only ? nb::cast<nb::ndarray<nb::ro>>(capsule, false)
                                                : nb::ndarray<nb::ro>(writable));
  if (!is_contiguous(tensor)) {
    refuse(PyExc_ValueError, wanted, not_contiguous);
  }
  void* start = const_cast<void*>(tensor.data());
  if (is_on_host) {
    add_host_memory(wanted, start, tensor.nbytes(), element::of(tensor.dtype()));
  } else {
    push(element::of(tensor.dtype()).pointer_type(), start);
    on_gpu_.push_back(nb::borrow(value));
    must_be_awaited_ |= !queue_->has_programs_stream;
  }
}

void launch_arguments::add_host_memory(const parameter& wanted, void* start, std::size_t bytes,
                                       element type) {
  const std::size_t alignment = type.kind == 'V'   ? 1
                                : type.kind == 'c' ? type.bytes / 2
                                                   : type.bytes;
  if (reinterpret_cast<std::uintptr_t>(start) % alignment != 0) {
    refuse(PyExc_ValueError, wanted, "cannot take an array whose elements are not aligned");
  }
  if (!queue_->reaches_host_memory) {
    host_ranges_.push_back(
        {static_cast<std::byte*>(start), bytes, !wanted.is_read_only, list_.size()});
  }
  push(type.pointer_type(), start);
  must_be_awaited_ = true;
}

// Arrays that overlap share one block, so that a kernel sees through one what it wrote to another.
void launch_arguments::stage_host_ranges() {
  std::ranges::sort(host_ranges_, {}, &host_range::start);
  for (auto first = host_ranges_.begin(); first != host_ranges_.end();) {
    std::byte* end = first->start + first->bytes;
    auto last = first + 1;
    for (; last != host_ranges_.end() && last->start < end; ++last) {
      end = std::max(end, last->start + last->bytes);
    }
    std::byte* const origin =
        first->start - reinterpret_cast<std::uintptr_t>(first->start) % stage_alignment;
    const memory& stage = stages_.emplace_back(queue_, end - origin, element{});
    for (; first != last; ++first) {
      first->on_device = stage.data + (first->start - origin);
      words_[first->argument] = reinterpret_cast<std::uintptr_t>(first->on_device);
    }
  }
}

void launch_arguments::claim_arrays() const {
  for (const nb::object& array : arrays_) {
    nb::inst_ptr<memory>(array)->move_to(queue_);
  }
}

void launch_arguments::follow_streams() const {
  for (const nb::object& tensor : on_gpu_) {
    capsule_of(tensor, queue_.get());
  }
}

void launch_arguments::note_use(const sycl::event& use) const {
  for (const nb::object& array : arrays_) {
    nb::inst_ptr<memory>(array)->last_graph = use;
  }
}

// An array that another thread has claimed meanwhile no longer knows of this queue.
bool launch_arguments::must_be_awaited() const {
  return must_be_awaited_ || std::ranges::any_of(arrays_, [&](const nb::object& array) {
           const memory& used = *nb::inst_ptr<memory>(array);
           return used.is_exported || used.user != queue_;
         });
}

sycl::event launch_arguments::submit(sycl::detail::text_launch launch) const {
  launch.arguments = list_.data();
  launch.argument_count = list_.size();
  sycl::queue& commands = queue_->commands;
  for (const host_range& range : host_ranges_) {
    commands.memcpy(range.on_device, range.start, range.bytes);
  }
  sycl::event last =
      commands.submit([&](sycl::handler& group) { sycl::detail::set_text_kernel(group, launch); });
  for (const host_range& range : host_ranges_) {
    if (range.is_written) {
      last = commands.memcpy(range.start, range.on_device, range.bytes);
    }
  }
  return last;
}

} // namespace kiln::python
