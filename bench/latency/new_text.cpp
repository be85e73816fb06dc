// Times new C++ text to a kernel's result: a codelet in Kiln, kernel_compiler in DPC++.
#include "morse.hpp"

#include <sycl/sycl.hpp>

#ifdef SYCL_EXT_ONEAPI_KERNEL_COMPILER

constexpr int texts = 2;

static void launch(sycl::queue& queue, const std::string& text, double* values) {
  namespace experimental = sycl::ext::oneapi::experimental;
  const std::string source = "#include <sycl/sycl.hpp>\n" + text + R"(
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<1>))
void tabulate(double* values, double step) {
  const size_t i = sycl::ext::oneapi::this_work_item::get_nd_item<1>().get_global_linear_id();
  values[i] = morse(1 + i * step);
})";
  auto source_bundle = experimental::create_kernel_bundle_from_source(
      queue.get_context(), experimental::source_language::sycl, source);
  auto bundle = experimental::build(source_bundle);
  const sycl::kernel kernel = bundle.ext_oneapi_get_kernel("tabulate");
  queue.submit([&](sycl::handler& handler) {
    handler.set_args(values, double{bench::morse_step});
    handler.parallel_for(sycl::nd_range<1>(bench::morse_count, 64), kernel);
  });
}

#else

#include <sycl/ext/kiln.hpp>

SYCL_EXTERNAL double morse(double r);

constexpr int texts = 8;

static void launch(sycl::queue& queue, const std::string& text, double* values) {
  namespace ext = sycl::ext::kiln;
  const auto seconds_in_kiln = [] {
    const ext::jit_statistics totals = ext::statistics();
    return totals.jit_seconds - totals.driver_seconds;
  };
  const double before = seconds_in_kiln();
  const auto tabulate = [=](sycl::id<1> i) {
    values[i] = morse(1 + static_cast<double>(i[0]) * bench::morse_step);
  };
  queue.parallel_for(bench::morse_count, ext::link(tabulate, ext::codelet::from_source(text)));
  bench::report("text_to_code", seconds_in_kiln() - before);
}

#endif

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  auto* values = sycl::malloc_device<double>(bench::morse_count, queue);
  bench::time_texts(texts, [&](int depth) {
    launch(queue, bench::morse_text(depth, "sycl::exp"), values);
    double last = 0;
    queue.copy(values + bench::morse_count - 1, &last, 1).wait();
    return last;
  });
  sycl::free(values, queue);
}
