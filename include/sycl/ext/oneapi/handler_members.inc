// The members that DPC++'s extensions add to sycl::handler.

/// sycl_ext_oneapi_enqueue_barrier. The queue's later commands wait for all its earlier ones, or
/// for the events given.
void ext_oneapi_barrier();
void ext_oneapi_barrier(const std::vector<event>& before);

// sycl_ext_oneapi_kernel_properties. `parallel_for` takes them before its other arguments.
#define KILN_WITH_PROPERTIES(name, dimensions, arguments, ...)                                     \
  template <typename Name = detail::unnamed_kernel, typename Kernel,                               \
            KILN_UNWRAP dimensions typename... Properties>                                         \
  void name(__VA_ARGS__ const detail::static_properties<Properties...>&, const Kernel& function) { \
    name<detail::kernel_name<Name, Kernel>>(                                                       \
        KILN_UNWRAP arguments detail::kernel_with_properties<Kernel, Properties...>{function});    \
  }
#define KILN_UNWRAP(...) __VA_ARGS__
KILN_WITH_PROPERTIES(single_task, (), (), )
KILN_WITH_PROPERTIES(parallel_for_work_group, (int Dimensions, ), (groups, ),
                     range<Dimensions> groups, )
KILN_WITH_PROPERTIES(parallel_for_work_group, (int Dimensions, ), (groups, group_size, ),
                     range<Dimensions> groups, range<Dimensions> group_size, )
#undef KILN_UNWRAP
#undef KILN_WITH_PROPERTIES

/// sycl_ext_oneapi_graph.
void ext_oneapi_graph(const detail::executable_graph& graph);

// sycl_ext_oneapi_memcpy2d. Pitches and widths count elements, or bytes where there is no type.
void ext_oneapi_memcpy2d(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t row_count) {
  set_copy(to, {1, to_pitch, width, row_count}, from, from_pitch);
}
template <typename T>
void ext_oneapi_copy2d(const T* from, std::size_t from_pitch, T* to, std::size_t to_pitch,
                       std::size_t width, std::size_t row_count) {
  set_copy(to, {sizeof(T), to_pitch, width, row_count}, from, from_pitch);
}
void ext_oneapi_memset2d(void* to, std::size_t pitch, int value, std::size_t width,
                         std::size_t row_count) {
  ext_oneapi_fill2d(to, pitch, static_cast<unsigned char>(value), width, row_count);
}
template <typename T>
void ext_oneapi_fill2d(void* to, std::size_t pitch, const T& pattern, std::size_t width,
                       std::size_t row_count) {
  set_fill(to, {sizeof(T), pitch, width, row_count}, __builtin_addressof(pattern));
}

// sycl_ext_oneapi_device_global.
template <typename T, typename Properties>
void memcpy(ext::oneapi::experimental::device_global<T, Properties>& to, const void* from,
            std::size_t bytes = sizeof(T), std::size_t offset = 0) {
  memcpy(part_of(to, 1, bytes, offset), from, bytes);
}
template <typename T, typename Properties>
void memcpy(void* to, const ext::oneapi::experimental::device_global<T, Properties>& from,
            std::size_t bytes = sizeof(T), std::size_t offset = 0) {
  memcpy(to, part_of(from, 1, bytes, offset), bytes);
}
template <typename T, typename Properties>
void copy(const std::remove_all_extents_t<T>* from,
          ext::oneapi::experimental::device_global<T, Properties>& to,
          std::size_t count = detail::element_count<T>, std::size_t first = 0) {
  memcpy(part_of(to, sizeof *from, count, first), from, count * sizeof *from);
}
template <typename T, typename Properties>
void copy(const ext::oneapi::experimental::device_global<T, Properties>& from,
          std::remove_const_t<std::remove_all_extents_t<T>>* to,
          std::size_t count = detail::element_count<T>, std::size_t first = 0) {
  memcpy(to, part_of(from, sizeof *to, count, first), count * sizeof *to);
}

private:
void set_copy(void* to, const detail::rectangle& shape, const void* from, std::size_t from_pitch);
void set_fill(void* to, const detail::rectangle& shape, const void* pattern);

/// The address, on the queue's device, of `count` elements from `first`.
template <typename T, typename Properties>
void* part_of(const ext::oneapi::experimental::device_global<T, Properties>& variable,
              std::size_t element_size, std::size_t count, std::size_t first) {
  __kiln_register_global(&variable.number_, sizeof variable, __alignof__(variable));
  const auto* value = reinterpret_cast<const char*>(__builtin_addressof(variable.value_));
  return global_part(variable.number_, sizeof(T) / element_size, count, first) +
         (value - reinterpret_cast<const char*>(&variable.number_)) + first * element_size;
}
/// The start of the whole copy. Throws errc::invalid unless the part lies within `size` elements.
char* global_part(const ::kiln_abi::global_number& variable, std::size_t size, std::size_t count,
                  std::size_t first);
