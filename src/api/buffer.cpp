// A buffer's life: where its host copy comes from, its views, and the write-back at its end.
#include "api/buffer_state.hpp"
#include "memory/host_memory.hpp"

#include <cstring>

namespace sycl::detail {
namespace {

template <typename Property>
std::mutex* mutex_in(const property_list& properties) {
  return properties.has_property<Property>() ? properties.get_property<Property>().get_mutex_ptr()
                                             : nullptr;
}

std::size_t size_in_bytes(const triple& extent, std::size_t element_size) {
  if (std::ranges::count(extent.values, 0) != 0) {
    return 0;
  }
  std::size_t bytes = element_size;
  for (const std::size_t length : extent.values) {
    if (__builtin_mul_overflow(bytes, length, &bytes) || bytes > PTRDIFF_MAX) {
      fail(errc::memory_allocation, "the buffer's range is too large for any memory");
    }
  }
  return bytes;
}

class library_memory final : public host_memory {
public:
  explicit library_memory(std::size_t alignment) : alignment_(alignment) {}

  void* allocate(std::size_t bytes) override {
    memory_ = runtime::allocate_host_memory(bytes + runtime::allocation_gap, alignment_);
    return memory_ ? memory_->data : nullptr;
  }

private:
  std::size_t alignment_;
  std::unique_ptr<runtime::allocation> memory_;
};

/// The program's own memory serves as the host's copy, unless it is to keep its contents.
bool can_work_in_place(const buffer_state& buffer, element_layout element) {
  const buffer_source& source = buffer.source;
  if (source.data == nullptr) {
    return false;
  }
  const bool is_asked_to = buffer.storage->mutex != nullptr ||
                           buffer.properties.has_property<sycl::property::buffer::use_host_ptr>() ||
                           buffer.properties.has_property<sycl::property::image::use_host_ptr>();
  return element.is_const ||
         (source.is_writable && (is_asked_to || (buffer.writes_back && !buffer.destination)));
}

void end_life(buffer_state& buffer) {
  runtime::shared_buffer& storage = *buffer.storage;
  if (!buffer.parent &&
      (buffer.source.data != nullptr || (buffer.destination && *buffer.destination != nullptr))) {
    storage.is_given_back = true;
  }
  // Nobody can see memory whose only owner is the buffer.
  const bool has_target = buffer.destination
                              ? *buffer.destination != nullptr
                              : buffer.source.is_writable && buffer.source.owner.use_count() != 1;
  const bool writes = buffer.writes_back && has_target && storage.has_writer;
  if (!writes && buffer.source.data == nullptr) {
    return;
  }
  // As a writer, it also waits for the commands that only read the program's memory.
  runtime::requirement use = range_of(buffer.storage, buffer.offset, buffer.bytes);
  use.writes = true;
  const ref<runtime::command> hold = hold_on_host(use);
  const auto finish = [](runtime::command* held) { runtime::scheduler::get().finish(*held); };
  const std::unique_ptr<runtime::command, decltype(finish)> until_written(hold.get(), finish);
  if (!writes) {
    return;
  }

  std::unique_lock<std::mutex> lock;
  if (storage.mutex != nullptr) {
    lock = std::unique_lock(*storage.mutex);
  }
  storage.fetch(nullptr, use.begin, use.end);
  const std::byte* contents = storage.address(nullptr) + buffer.offset;
  if (buffer.destination) {
    (*buffer.destination)(contents);
  } else if (contents != buffer.source.data) {
    std::memcpy(const_cast<void*>(buffer.source.data), contents, buffer.bytes);
  }
}

ref<buffer_state> view_of(const ref<buffer_state>& parent, std::size_t offset, std::size_t bytes) {
  ref view(new buffer_state);
  view->storage = parent->storage;
  view->offset = parent->offset + offset;
  view->bytes = bytes;
  view->properties = parent->properties;
  view->parent = parent;
  view->is_sub_buffer = parent->is_sub_buffer;
  return view;
}

} // namespace

buffer_state::~buffer_state() {
  try {
    if (storage) {
      end_life(*this);
    }
  } catch (...) {
    kiln::print_error("a buffer could not be written back", std::current_exception());
  }
}

buffer_base::buffer_base(element_layout element, const triple& extent, buffer_source source,
                         ref<host_memory> memory, const property_list& properties)
    : state_(new buffer_state) {
  buffer_state* self = state_.get();
  self->bytes = size_in_bytes(extent, element.size);
  self->properties = properties;
  self->source = std::move(source);
  self->source.is_writable &= self->source.data != nullptr;
  if (!memory) {
    memory = ref<host_memory>(new library_memory(element.alignment));
  }
  // A buffer with a source outlives every command that uses it, so `self` is valid when it is read.
  const auto host_copy = [self, element, memory, bytes = self->bytes,
                          has_source = self->source.data != nullptr] {
    if (has_source && can_work_in_place(*self, element)) {
      return const_cast<void*>(self->source.data);
    }
    void* allocated = memory->allocate(std::max<std::size_t>(bytes, 1));
    if (allocated == nullptr) {
      fail(errc::memory_allocation, "cannot allocate ", bytes, " bytes for a buffer on the host");
    }
    return allocated;
  };
  self->storage =
      ref(new runtime::shared_buffer(self->bytes, element.alignment, self->source.data, host_copy));
  self->storage->mutex = mutex_in<sycl::property::buffer::use_mutex>(properties);
  if (self->storage->mutex == nullptr) {
    self->storage->mutex = mutex_in<sycl::property::image::use_mutex>(properties);
  }
}

std::size_t buffer_base::byte_size() const noexcept { return state_->bytes; }
bool buffer_base::is_sub_buffer() const { return state_->is_sub_buffer; }
const property_list& buffer_base::properties() const noexcept { return state_->properties; }

void buffer_base::set_write_back(bool enabled) {
  state_->principal().writes_back = enabled;
  if (enabled) {
    state_->storage->has_writer = true;
  }
}

void buffer_base::set_destination(std::function<void(const void*)> write) {
  state_->principal().destination = std::move(write);
}

void* buffer_base::initial_contents() {
  state_->storage->mark_written(nullptr, 0, std::max<std::size_t>(state_->bytes, 1));
  return state_->storage->address(nullptr);
}

ref<buffer_state> buffer_base::sub_buffer(std::size_t element_size, const triple& whole,
                                          const triple& origin, const triple& extent) const {
  if (state_->is_sub_buffer) {
    fail(errc::invalid, "a sub-buffer cannot be made from a sub-buffer");
  }
  if (!box_fits(extent, origin, whole)) {
    fail(errc::invalid, "a sub-buffer must lie inside its parent");
  }
  std::size_t offset = 0;
  bool must_be_whole = false;
  for (int d = 0; d < 3; ++d) {
    if (must_be_whole && extent.values[d] != whole.values[d]) {
      fail(errc::invalid, "a sub-buffer must be a contiguous part of its parent");
    }
    must_be_whole |= extent.values[d] > 1;
    offset = offset * whole.values[d] + origin.values[d];
  }
  auto part = view_of(state_, offset * element_size, size_in_bytes(extent, element_size));
  part->is_sub_buffer = true;
  return part;
}

ref<buffer_state> buffer_base::reinterpreted(std::size_t bytes) const {
  if (bytes != state_->bytes) {
    fail(errc::invalid, "a buffer of ", state_->bytes, " bytes cannot be reinterpreted as one of ",
         bytes);
  }
  auto view = view_of(state_, 0, bytes);
  view->is_view = true;
  return view;
}

} // namespace sycl::detail
