// A prepared launch is a value that can run many times.
#include "core/device_without_kernels.hpp"
#include "launch/prepare.hpp"

#include <sycl/exception.hpp>

#include <boost/test/unit_test.hpp>

using namespace kiln;

namespace {

/// Its closure is one number, at a wide alignment. It can fail.
struct numbered_kernel final : program::kernel {
  numbered_kernel() : kernel(description) {}

  std::shared_ptr<program::executable> code_for(const program::builder&,
                                                const program::code_request&) override {
    auto code = std::make_shared<program::executable>();
    code->name = description.name;
    code->artifact.failure_sites = {"it gave up"};
    return code;
  }

  format::record description{.name = "numbered", .closure_size = 4, .closure_alignment = 256};
};

struct no_allocations final : program::allocation_finder {
  std::optional<program::allocation_bounds> find(const void*) const override { return {}; }
};

struct with_launch {
  /// Neither the kernel nor the number outlives this.
  runtime::prepared_launch prepare(int number) {
    const auto kernel = std::make_shared<numbered_kernel>();
    runtime::launch_request request{.layout = runtime::lay_out(kernel->record(), {}, device.info)};
    request.set_kernel(*kernel, &number, sizeof number);
    request.scratch = device.allocate(runtime::memory_kind::device, 4096, 128);
    return runtime::prepare_launch(request, device, no_allocations());
  }

  kiln_test::device_without_kernels device;
};

int number_in(const runtime::prepared_launch& launch) {
  BOOST_TEST(reinterpret_cast<std::uintptr_t>(launch.closure.data()) % 256 == 0U);
  return *reinterpret_cast<const int*>(launch.closure.data());
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(prepared_launches, with_launch)

BOOST_AUTO_TEST_CASE(a_copy_has_the_same_code_and_arguments_of_its_own) {
  runtime::prepared_launch first = prepare(7);
  const runtime::prepared_launch second = first;
  *reinterpret_cast<int*>(first.closure.data()) = 8;
  BOOST_TEST(number_in(first) == 8);
  BOOST_TEST(number_in(second) == 7);
  BOOST_TEST(first.code == second.code);
}

BOOST_AUTO_TEST_CASE(a_failure_belongs_to_one_run) {
  const runtime::prepared_launch launch = prepare(7);
  for (int round = 0; round < 2; ++round) {
    runtime::finish_run(launch);
    static_cast<program::failure_record*>(launch.layout.block.failure)->site = 1;
    BOOST_CHECK_EXCEPTION(runtime::finish_run(launch), sycl::exception, [](const auto& error) {
      return std::string_view(error.what()).ends_with("(0): it gave up");
    });
  }
}

BOOST_AUTO_TEST_CASE(every_run_that_can_fail_leaves_the_counters_zero) {
  const runtime::operation work = prepare(7);
  std::byte* counters = std::get<runtime::prepared_launch>(work).scratch->data;
  for (int round = 0; round < 2; ++round) {
    runtime::for_each_step(work, [&]<typename Step>(const Step& step) {
      if constexpr (std::is_same_v<Step, runtime::prepared_launch>) {
        std::memset(counters, 1, 4096);
      } else {
        runtime::run_on_host(step, 0, step.bytes);
      }
    });
    BOOST_TEST(std::count(counters, counters + 4096, std::byte{}) == 2048);
  }
}

BOOST_AUTO_TEST_SUITE_END()
