// The members that the extensions of Khronos and DPC++ add to sycl::queue, with its own macros.

/// Whether every command is complete. Asking also makes them run.
bool khr_empty() const;
bool ext_oneapi_empty() const { return khr_empty(); }
/// Makes the commands run, and does not wait for them.
void khr_flush() const;
void ext_oneapi_prod() { khr_flush(); }

ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
detail::modifiable_graph ext_oneapi_get_graph() const;

// clang-format off
#define KILN_TASK_WITH_PROPERTIES(dependency, ...)                                                 \
  template <typename Name = detail::unnamed_kernel, typename Kernel, typename... Properties>       \
  event single_task(__VA_ARGS__ const detail::static_properties<Properties...>& list,              \
                    const Kernel& function)                                                        \
      KILN_SUBMIT(dependency, group.single_task<Name>(list, function))
KILN_TASK_WITH_PROPERTIES(, )
KILN_TASK_WITH_PROPERTIES(group.depends_on(std::move(before)), event before, )
KILN_TASK_WITH_PROPERTIES(group.depends_on(before), const std::vector<event>& before, )
#undef KILN_TASK_WITH_PROPERTIES

KILN_MEMORY_SHORTCUT(, ext_oneapi_graph, (graph), const detail::executable_graph& graph)

event ext_oneapi_submit_barrier() KILN_SUBMIT(, group.ext_oneapi_barrier())
event ext_oneapi_submit_barrier(const std::vector<event>& before)
    KILN_SUBMIT(, group.ext_oneapi_barrier(before))

KILN_MEMORY_SHORTCUT(, ext_oneapi_memcpy2d, (to, to_pitch, from, from_pitch, width, row_count),
                     void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                     std::size_t width, std::size_t row_count)
KILN_MEMORY_SHORTCUT(template <typename T>, ext_oneapi_copy2d,
                     (from, from_pitch, to, to_pitch, width, row_count), const T* from,
                     std::size_t from_pitch, T* to, std::size_t to_pitch, std::size_t width,
                     std::size_t row_count)
KILN_MEMORY_SHORTCUT(, ext_oneapi_memset2d, (to, pitch, value, width, row_count), void* to,
                     std::size_t pitch, int value, std::size_t width, std::size_t row_count)
KILN_MEMORY_SHORTCUT(template <typename T>, ext_oneapi_fill2d,
                     (to, pitch, pattern, width, row_count),
                     void* to, std::size_t pitch, const T& pattern, std::size_t width,
                     std::size_t row_count)

#define KILN_GLOBAL ext::oneapi::experimental::device_global<T, Properties>
#define KILN_GLOBAL_SHORTCUT(name, whole, arguments, ...)                                          \
  template <typename T, typename Properties>                                                       \
  event name(__VA_ARGS__, std::size_t count = whole, std::size_t first = 0,                        \
             const std::vector<event>& before = {})                                                \
      KILN_SUBMIT(group.depends_on(before), group.name arguments)                                  \
  template <typename T, typename Properties>                                                       \
  event name(__VA_ARGS__, std::size_t count, std::size_t first, event before)                      \
      KILN_SUBMIT(group.depends_on(std::move(before)), group.name arguments)
KILN_GLOBAL_SHORTCUT(memcpy, sizeof(T), (to, from, count, first), KILN_GLOBAL& to, const void* from)
KILN_GLOBAL_SHORTCUT(memcpy, sizeof(T), (to, from, count, first), void* to, const KILN_GLOBAL& from)
KILN_GLOBAL_SHORTCUT(copy, detail::element_count<T>, (from, to, count, first),
                     const std::remove_all_extents_t<T>* from, KILN_GLOBAL& to)
KILN_GLOBAL_SHORTCUT(copy, detail::element_count<T>, (from, to, count, first),
                     const KILN_GLOBAL& from, std::remove_const_t<std::remove_all_extents_t<T>>* to)
#undef KILN_GLOBAL_SHORTCUT
#undef KILN_GLOBAL
    // clang-format on
