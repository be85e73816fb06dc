// Shared memory on a driver that has only coarse SVM, and keeps it apart from the host's.
//
// PoCL is made to act as one. The host finds rubbish in a block that is not mapped, and a kernel
// finds rubbish in one that is mapped or that it was not told of.
#undef NDEBUG
#include "runtime/fixture.hpp"

#include <sycl/backend/opencl.hpp>
#include <sycl/ext/kiln.hpp>

#include <CL/cl_icd.h>

#include <cassert>
#include <map>
#include <set>
#include <sys/mman.h>

namespace {

struct block {
  /// What the side that may not touch it would find, or else the contents.
  std::vector<std::byte> hidden;
  bool is_mapped = false;
  int unmappings = 0;
};

cl_icd_dispatch real;
std::map<std::byte*, block> blocks;
std::map<cl_kernel, std::set<void*>> lists;

void exchange(std::byte* start, block& each) {
  std::ranges::swap_ranges(each.hidden, std::span(start, each.hidden.size()));
}

/// Runs a command to its end with the device's view of memory.
cl_int on_device(cl_command_queue queue, const std::set<void*>* listed, const auto& enqueue) {
  const auto change_view = [&] {
    for (auto& [start, each] : blocks) {
      if (each.is_mapped || listed == nullptr || listed->contains(start)) {
        exchange(start, each);
      }
    }
  };
  change_view();
  const cl_int status = enqueue();
  real.clFinish(queue);
  change_view();
  return status;
}

cl_int set_mapped(void* start, bool is_mapped) {
  block& changed = blocks.at(static_cast<std::byte*>(start));
  BOOST_TEST(std::exchange(changed.is_mapped, is_mapped) != is_mapped);
  changed.unmappings += is_mapped ? 0 : 1;
  exchange(static_cast<std::byte*>(start), changed);
  return CL_SUCCESS;
}

void make_coarse(cl_icd_dispatch& driver) {
  real = driver;
  driver.clGetDeviceInfo = [](cl_device_id device, cl_uint name, auto size, void* value, auto got) {
    const cl_int status = real.clGetDeviceInfo(device, name, size, value, got);
    if (name == CL_DEVICE_SVM_CAPABILITIES || name == CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) {
      *static_cast<cl_bitfield*>(value) &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    }
    return status;
  };
  driver.clSVMAlloc = [](cl_context context, auto flags, std::size_t bytes, auto alignment) {
    BOOST_TEST(flags == CL_MEM_READ_WRITE);
    auto* start = static_cast<std::byte*>(real.clSVMAlloc(context, flags, bytes, alignment));
    std::memset(start, 0x5a, bytes);
    blocks[start].hidden.assign(bytes, std::byte{0x5a});
    return static_cast<void*>(start);
  };
  driver.clSVMFree = [](cl_context context, void* start) {
    BOOST_TEST(!blocks.extract(static_cast<std::byte*>(start)).mapped().is_mapped);
    real.clSVMFree(context, start);
  };
  driver.clEnqueueSVMMap = [](auto, auto, auto, void* start, auto, auto, auto, auto) {
    return set_mapped(start, true);
  };
  driver.clEnqueueSVMUnmap = [](auto, void* start, auto, auto, auto) {
    return set_mapped(start, false);
  };
  driver.clSetKernelExecInfo = [](cl_kernel kernel, auto, std::size_t bytes, const void* value) {
    const std::span starts(static_cast<void* const*>(value), bytes / sizeof(void*));
    lists[kernel] = {starts.begin(), starts.end()};
    return cl_int{CL_SUCCESS};
  };
  driver.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, auto... rest) {
    for (void* start : lists[kernel]) {
      BOOST_TEST(!blocks.at(static_cast<std::byte*>(start)).is_mapped);
    }
    return on_device(queue, &lists[kernel],
                     [&] { return real.clEnqueueNDRangeKernel(queue, kernel, rest...); });
  };
  driver.clEnqueueSVMMemcpy = [](cl_command_queue queue, auto... rest) {
    return on_device(queue, nullptr, [&] { return real.clEnqueueSVMMemcpy(queue, rest...); });
  };
  driver.clEnqueueSVMMemFill = [](cl_command_queue queue, auto... rest) {
    return on_device(queue, nullptr, [&] { return real.clEnqueueSVMMemFill(queue, rest...); });
  };
}

struct coarse_driver {
  coarse_driver() {
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
    auto* page =
        reinterpret_cast<std::byte*>(table) - reinterpret_cast<std::uintptr_t>(table) % 4096;
    mprotect(page, reinterpret_cast<std::byte*>(table + 1) - page, PROT_READ | PROT_WRITE);
    make_coarse(*table);
  }
};

struct with_shared : with_queue {
  static constexpr int n = 1000;
  int* const values = allocate<int>(n, sycl::usm::alloc::shared);
  int* const other = allocate<int>(n, sycl::usm::alloc::host);

  with_shared() { std::iota(values, values + n, 0); }
  static int unmappings(int* start) {
    return blocks.at(reinterpret_cast<std::byte*>(start)).unmappings;
  }
};

} // namespace

BOOST_GLOBAL_FIXTURE(coarse_driver);

BOOST_FIXTURE_TEST_SUITE(coarse_memory, with_shared)

BOOST_AUTO_TEST_CASE(a_kernel_borrows_only_what_it_is_given) {
  const int before = unmappings(other);
  q.parallel_for(n, [values = values](sycl::id<1> i) { values[i] *= 2; }).wait();
  BOOST_TEST(values[n - 1] == 2 * (n - 1));
  BOOST_TEST(unmappings(other) == before);
}

BOOST_AUTO_TEST_CASE(a_kernel_follows_a_pointer_in_device_memory) {
  int** table = allocate<int*>(1);
  q.copy(&other, table, 1).wait();
  other[3] = 4;
  q.single_task([table, values = values] { (*table)[2] = (*table)[3] + values[5]; });
  // It has ended, since the host could not have known what to leave alone.
  BOOST_TEST(other[2] == 9);
}

BOOST_AUTO_TEST_CASE(copies_and_fills_meet_the_hosts_writes) {
  int* far = allocate<int>(n);
  in_order.copy(values, far, n);
  in_order.fill(values, 7, n / 2);
  in_order.copy(far, other, n).wait();
  BOOST_TEST(other[1] == 1);
  BOOST_TEST(values[1] == 7);
  BOOST_TEST(values[n - 1] == n - 1);
}

BOOST_AUTO_TEST_CASE(a_buffer_lies_over_shared_memory) {
  {
    sycl::buffer data(values, sycl::range<1>(n));
    q.submit([&](sycl::handler& group) {
      group.parallel_for(n,
                         [cells = sycl::accessor(data, group)](sycl::id<1> i) { cells[i] += 1; });
    });
  }
  BOOST_TEST(values[n - 1] == n);
}

BOOST_AUTO_TEST_CASE(a_kernel_over_a_buffer_borrows_nothing) {
  sycl::buffer<int> data(n);
  const int before = unmappings(other);
  q.submit([&](sycl::handler& group) {
    group.parallel_for(n, [cells = sycl::accessor(data, group)](sycl::id<1> i) { cells[i] = i; });
  });
  BOOST_TEST(sycl::host_accessor(data)[5] == 5);
  BOOST_TEST(unmappings(other) == before);
}

BOOST_AUTO_TEST_CASE(a_native_command_may_allocate) {
  int* fresh = nullptr;
  q.submit([&](sycl::handler& group) {
     group.ext_codeplay_enqueue_native_command(
         [&](const sycl::interop_handle&) { fresh = sycl::malloc_host<int>(100 * n, q); });
   }).wait();
  BOOST_TEST(fresh != nullptr);
  sycl::free(fresh, q);
}

BOOST_AUTO_TEST_CASE(a_reduction_adds_to_its_variable) {
  *other = 5;
  q.parallel_for(sycl::range<1>(n), sycl::reduction(other, sycl::plus<>()),
                 [values = values](sycl::id<1> i, auto& sum) { sum += values[i]; })
      .wait();
  BOOST_TEST(*other == 5 + n * (n - 1) / 2);
}

BOOST_AUTO_TEST_CASE(failures_are_reported_from_launches_and_fused_graphs) {
  const auto step = [&] {
    in_order.parallel_for(n, [other = other](sycl::id<1> i) { other[i] += 1; });
    in_order.parallel_for(n, [values = values](sycl::id<1> i) { assert(values[i] != 7); });
  };
  step();
  sycl::ext::kiln::record(in_order, step).launch();
  in_order.wait_and_throw();
  BOOST_TEST(other[0] == 2);
  BOOST_TEST(errors.size() == 2U);
  for (const std::string& error : std::exchange(errors, {})) {
    BOOST_TEST(error.find("work-item (7)") != std::string::npos, error);
  }
}

BOOST_AUTO_TEST_SUITE_END()
