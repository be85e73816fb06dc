// Devices, platforms, contexts, queues, events and exceptions.
#include "side.hpp"

namespace {

namespace info = sycl::info;
using sycl::property::queue::enable_profiling;
using sycl::property::queue::in_order;

/// A value that was returned in another layout is not likely to equal its repetition.
template <typename... Descriptors, typename Object>
bool answers_alike_twice(const Object& object) {
  return ((object.template get_info<Descriptors>() == object.template get_info<Descriptors>()) &&
          ...);
}

template <typename Context>
void construct_contexts() {
  const sycl::device target;
  const sycl::platform owner = target.get_platform();
  const std::vector<sycl::device> list{target};
  const sycl::async_handler on_error = rethrow_first;
  for (const sycl::context& made : std::initializer_list<sycl::context>{
           Context(), Context(on_error), Context(target), Context(target, on_error), Context(owner),
           Context(owner, on_error), Context(list), Context(list, on_error)}) {
    CHECK(holds(made.get_devices(), target) && made.get_platform() == owner);
  }
}

template <typename Queue>
void construct_queues() {
  const sycl::device target;
  const sycl::context owner(target);
  const sycl::async_handler on_error = rethrow_first;
  const sycl::property_list ordered{in_order()};
  for (const sycl::queue& made : std::initializer_list<sycl::queue>{
           Queue(ordered), Queue(on_error, ordered), Queue(target, ordered),
           Queue(target, on_error, ordered), Queue(owner, target, ordered),
           Queue(owner, target, on_error, ordered), Queue(sycl::default_selector_v, ordered)}) {
    CHECK(made.get_device() == target && made.is_in_order());
    CHECK(!made.has_property<enable_profiling>());
  }
}

template <typename Exception, typename... Context>
void construct_exceptions(const Context&... owner) {
  const std::error_code code = sycl::errc::build;
  const std::error_category& category = sycl::sycl_category();
  const char* const letters = "why";
  const std::string text = letters;
  const auto inspect = [&](const sycl::exception& error, const char* what) {
    const sycl::exception copy = error; // NOLINT(performance-unnecessary-copy-initialization)
    CHECK(copy.code() == code && copy.category() == category);
    CHECK(contains(static_cast<const std::exception&>(copy).what(), what));
    CHECK(copy.has_context() == (sizeof...(owner) == 1) && ((copy.get_context() == owner) && ...));
  };
  inspect(Exception(owner..., code), "");
  inspect(Exception(owner..., code, letters), letters);
  inspect(Exception(owner..., code, text), letters);
  inspect(Exception(owner..., code.value(), category), "");
  inspect(Exception(owner..., code.value(), category, letters), letters);
  inspect(Exception(owner..., code.value(), category, text), letters);
}

} // namespace

TEST(a_device_answers_every_query) {
  using namespace info::device;
  const sycl::device target;
  CHECK(answers_alike_twice<
        device_type, name, vendor, vendor_id, driver_version, version, backend_version, aspects,
        extensions, max_compute_units, max_work_item_dimensions, max_work_group_size,
        max_num_sub_groups, sub_group_sizes, max_parameter_size, profiling_timer_resolution,
        preferred_vector_width_char, preferred_vector_width_short, preferred_vector_width_int,
        preferred_vector_width_long, preferred_vector_width_long_long, preferred_vector_width_float,
        preferred_vector_width_double, preferred_vector_width_half, native_vector_width_char,
        native_vector_width_short, native_vector_width_int, native_vector_width_long,
        native_vector_width_long_long, native_vector_width_float, native_vector_width_double,
        native_vector_width_half, half_fp_config, single_fp_config, double_fp_config, address_bits,
        is_endian_little, max_mem_alloc_size, mem_base_addr_align, global_mem_cache_type,
        global_mem_cache_line_size, global_mem_cache_size, global_mem_size,
        max_constant_buffer_size, max_constant_args, local_mem_type, local_mem_size,
        error_correction_support, host_unified_memory, atomic_memory_order_capabilities,
        atomic_fence_order_capabilities, atomic_memory_scope_capabilities,
        atomic_fence_scope_capabilities, is_available, is_compiler_available, is_linker_available,
        queue_profiling, printf_buffer_size, image_support, max_read_image_args,
        max_write_image_args, image2d_max_width, image2d_max_height, image3d_max_width,
        image3d_max_height, image3d_max_depth, image_max_buffer_size, image_max_array_size,
        max_samplers, built_in_kernels, partition_max_sub_devices, partition_properties,
        partition_affinity_domains, partition_type_property, partition_type_affinity_domain,
        built_in_kernel_ids, max_work_item_sizes<1>, max_work_item_sizes<2>,
        max_work_item_sizes<3>>(target));
  if (target.get_backend() == sycl::backend::opencl) {
    CHECK(
        answers_alike_twice<profile, execution_capabilities, preferred_interop_user_sync>(target));
  }
  CHECK(target.get_info<max_clock_frequency>() < 100'000);
  CHECK(!target.get_info<name>().empty() && target.get_info<address_bits>() == 64);
  CHECK(target.get_info<max_work_item_dimensions>() == 3 && target.get_info<is_endian_little>());
  CHECK(holds(target.get_info<aspects>(), sycl::aspect::fp64) && target.has(sycl::aspect::fp64));
  CHECK(holds(target.get_info<single_fp_config>(), info::fp_config::round_to_nearest));
  CHECK(target.is_cpu() == (target.get_info<device_type>() == info::device_type::cpu));
  CHECK(target.get_info<platform>() == target.get_platform());
  CHECK(!target.has_extension("no_such_extension"));
  CHECK_THROWS(invalid, target.get_info<parent_device>());
  CHECK_THROWS(feature_not_supported,
               target.create_sub_devices<info::partition_property::partition_equally>(2));
}

TEST(a_platform_answers_every_query) {
  using namespace info::platform;
  const sycl::platform owner;
  CHECK(answers_alike_twice<name, vendor, version, profile, extensions>(owner));
  CHECK(holds(sycl::platform::get_platforms(), owner));
  CHECK(holds(owner.get_devices(), sycl::device()));
  CHECK(owner.get_backend() == sycl::device().get_backend());
  CHECK(owner.has(sycl::aspect::fp64) && !owner.has_extension("no_such_extension"));
  CHECK(std::hash<sycl::platform>()(owner) ==
        std::hash<sycl::platform>()(sycl::device().get_platform()));
}

TEST(selectors_choose_a_device) {
  const sycl::device target = derived<sycl::device>();
  CHECK(holds(sycl::device::get_devices(), target));
  CHECK(sycl::device(sycl::default_selector_v) == target && sycl::default_selector_v(target) >= 0);
  CHECK(sycl::device([&](const sycl::device& other) { return other == target ? 1 : -1; }) ==
        target);
  CHECK(sycl::device(sycl::aspect_selector({sycl::aspect::fp64}, {sycl::aspect::custom})) ==
        target);
  CHECK(sycl::aspect_selector<sycl::aspect::custom>()(target) < 0);
  CHECK_THROWS(runtime, sycl::device(sycl::accelerator_selector_v).is_cpu());
}

TEST(contexts_are_made_and_queried) {
  using namespace info::context;
  construct_contexts<sycl::context>();
  construct_contexts<derived<sycl::context>>();
  const sycl::context owner;
  CHECK(answers_alike_twice<platform, devices, atomic_fence_order_capabilities,
                            atomic_memory_scope_capabilities, atomic_fence_scope_capabilities>(
      owner));
  CHECK(holds(owner.get_info<atomic_memory_order_capabilities>(), sycl::memory_order::relaxed));
  CHECK(owner.get_backend() == sycl::device().get_backend() && !owner.has_property<in_order>());
}

TEST(queues_are_made_and_queried) {
  construct_queues<sycl::queue>();
  construct_queues<derived<sycl::queue>>();
  const sycl::queue queue;
  CHECK(queue.get_info<info::queue::context>() == queue.get_context());
  CHECK(queue.get_info<info::queue::device>() == queue.get_device());
  CHECK(queue.get_backend() == queue.get_device().get_backend() && queue != sycl::queue());
  CHECK_THROWS(invalid, queue.get_property<in_order>());
}

TEST(events_order_commands_and_time_them) {
  sycl::queue queue{enable_profiling()};
  std::vector<int> order;
  const auto append = [&](int value, const auto& before) {
    return queue.submit([&](sycl::handler& group) {
      group.depends_on(before);
      group.host_task([&order, value] { order.push_back(value); });
    });
  };
  const sycl::event first = append(0, sycl::event(derived<sycl::event>()));
  sycl::event second = append(1, std::vector{first, sycl::event()});
  CHECK(second.get_wait_list().size() <= 2 && second.get_backend() == queue.get_backend());
  sycl::event::wait({second});
  sycl::event::wait_and_throw({append(2, second)});
  second.wait_and_throw();
  CHECK(order == counting(3));
  CHECK(second.get_info<info::event::command_execution_status>() ==
        info::event_command_status::complete);
  const auto start = second.get_profiling_info<info::event_profiling::command_start>();
  CHECK(second.get_profiling_info<info::event_profiling::command_submit>() <= start);
  CHECK(start <= second.get_profiling_info<info::event_profiling::command_end>());
}

TEST(exceptions_keep_their_code_text_and_context) {
  construct_exceptions<sycl::exception>();
  construct_exceptions<derived<sycl::exception>>();
  construct_exceptions<sycl::exception>(sycl::context());
  construct_exceptions<derived<sycl::exception>>(sycl::context());
  CHECK(std::string(sycl::sycl_category().name()) == "sycl");
}

TEST(a_host_tasks_exception_reaches_the_handler) {
  sycl::queue queue(rethrow_first);
  queue.submit([](sycl::handler& group) {
    group.host_task([] { throw sycl::exception(sycl::errc::event); });
  });
  queue.wait();
  CHECK_THROWS(event, queue.throw_asynchronous());
}
