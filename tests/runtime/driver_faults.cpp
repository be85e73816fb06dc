// A driver's call that fails gives the error that SYCL names, and harms nothing else.
#include "runtime/fixture.hpp"

#include <sycl/backend/opencl.hpp>

#include <CL/cl_icd.h>

namespace {

constexpr auto opencl = sycl::backend::opencl;

/// While it lives, one of the driver's functions fails for one object. Every object starts with
/// the address of the table through which it is called.
template <cl_int Status>
class failing_call {
public:
  template <typename Result, typename... Parameters>
  failing_call(void* object, Result (*cl_icd_dispatch::*function)(Parameters...))
      : slot_(*static_cast<const cl_icd_dispatch**>(object)), original_(slot_), table_(*slot_) {
    table_.*function = [](Parameters... arguments) -> Result {
      if constexpr (std::is_pointer_v<Result>) {
        *std::get<cl_int*>(std::tuple(arguments...)) = Status;
        return nullptr;
      } else {
        return Status;
      }
    };
    slot_ = &table_;
  }
  ~failing_call() { slot_ = original_; }

private:
  const cl_icd_dispatch*& slot_;
  const cl_icd_dispatch* original_;
  cl_icd_dispatch table_;
};

struct with_two_devices {
  static int prefer_opencl(const sycl::device& candidate) {
    return candidate.get_backend() == opencl && candidate.is_cpu() ? 1 : -1;
  }

  static sycl::event store(sycl::queue& queue, int* place, int value) {
    return queue.single_task([=] { *place = value; });
  }

  static bool works(sycl::queue& queue) {
    int* place = sycl::malloc_shared<int>(1, queue);
    store(queue, place, 7).wait_and_throw();
    const bool is_right = *place == 7;
    sycl::free(place, queue);
    return is_right;
  }

  /// What the handler gets, as the messages of its codes.
  std::string asynchronous_errors() {
    faulty.wait_and_throw();
    return std::exchange(reported, {});
  }

  ~with_two_devices() {
    BOOST_TEST(works(faulty));
    BOOST_TEST(asynchronous_errors().empty());
    sycl::free(cell, faulty);
    clReleaseCommandQueue(commands);
    clReleaseContext(context);
  }

  std::string reported;
  sycl::queue faulty{prefer_opencl, [this](const sycl::exception_list& errors) {
                       for (const auto& error : errors) {
                         const auto code = error_of([&] { std::rethrow_exception(error); });
                         reported += sycl::make_error_code(code).message();
                       }
                     }};
  sycl::queue healthy{sycl::device::get_devices().front()};
  int* cell = sycl::malloc_shared<int>(1, faulty);
  cl_command_queue commands = sycl::get_native<opencl>(faulty);
  cl_context context = sycl::get_native<opencl>(faulty.get_context());
};

std::string message_of(sycl::errc code) { return sycl::make_error_code(code).message(); }

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_failed, with_two_devices)

BOOST_AUTO_TEST_CASE(queue_creation_throws) {
  const failing_call<CL_OUT_OF_HOST_MEMORY> fault(context, &cl_icd_dispatch::clCreateCommandQueue);
  CHECK_FAILS(memory_allocation, sycl::queue(faulty.get_device()));
  BOOST_TEST((healthy.get_device() != faulty.get_device()));
  BOOST_TEST(works(healthy));
}

BOOST_AUTO_TEST_CASE(build_throws_from_the_submission_and_is_tried_again) {
  const auto launch = [&] { faulty.single_task([place = cell] { *place = 11; }).wait(); };
  {
    const failing_call<CL_BUILD_PROGRAM_FAILURE> fault(
        sycl::get_native<opencl>(faulty.get_device()), &cl_icd_dispatch::clBuildProgram);
    CHECK_FAILS(build, launch());
    BOOST_TEST(works(healthy));
  }
  launch();
  BOOST_TEST(*cell == 11);
}

BOOST_AUTO_TEST_CASE(launch_reaches_the_handler) {
  const failing_call<CL_MEM_OBJECT_ALLOCATION_FAILURE> fault(
      commands, &cl_icd_dispatch::clEnqueueNDRangeKernel);
  *cell = 0;
  store(faulty, cell, 1);
  BOOST_TEST(asynchronous_errors() == message_of(sycl::errc::memory_allocation));
  BOOST_TEST(*cell == 0);
  BOOST_TEST(works(healthy));
}

BOOST_AUTO_TEST_CASE(copy_reaches_the_handler) {
  const failing_call<CL_OUT_OF_RESOURCES> fault(commands, &cl_icd_dispatch::clEnqueueSVMMemcpy);
  const int value = 3;
  faulty.copy(&value, cell, 1);
  BOOST_TEST(asynchronous_errors() == message_of(sycl::errc::runtime));
  BOOST_TEST(works(healthy));
}

BOOST_AUTO_TEST_CASE(allocation_gives_null_or_throws) {
  constexpr std::size_t too_many = std::size_t{1} << 50;
  BOOST_TEST(sycl::malloc_device(too_many, faulty) == nullptr);
  CHECK_FAILS(memory_allocation, {
    sycl::buffer<char> huge(too_many);
    faulty.submit([&](sycl::handler& group) { group.fill(sycl::accessor(huge, group), 'x'); });
  });
}

BOOST_AUTO_TEST_SUITE_END()
