// Runs kernels on the default device, in each of the variants named.
//
// usage: differential-device VARIANT,... FILE..., or with no argument to print the sub-group size
// `first` is the first launch, `tuned` a launch after the JIT has folded the arguments that it
// observed, and `specialized` one with `kiln::specialized` arguments.
#include "../support/in_threads.hpp"
#include "kernel_file.hpp"

#include <sycl/ext/kiln.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <thread>

SYCL_EXTERNAL void generated(const unsigned* in, unsigned* out, unsigned* shared, int n, int m,
                             float a, float b, double c);

namespace {

namespace kiln = sycl::ext::kiln;
using namespace differential;
using namespace std::chrono_literals;

struct subject {
  std::string path;
  kernel made;
  /// Which of the identical kernels calls it. One kernel adapts to only 12 shapes of launch.
  int caller;
  std::optional<kiln::codelet> code; ///< From its first launch on.
};

constexpr int callers = 2;

template <int Dimensions>
sycl::range<Dimensions> to_range(const std::array<std::size_t, 3>& by_axis) {
  if constexpr (Dimensions == 1) {
    return {by_axis[0]};
  } else if constexpr (Dimensions == 2) {
    return {by_axis[1], by_axis[0]};
  } else {
    return {by_axis[2], by_axis[1], by_axis[0]};
  }
}

template <typename Scalars, int Caller, int Dimensions>
void submit(sycl::handler& group, const subject& tested, const unsigned* in, unsigned* out) {
  const auto call = [in, out, held = Scalars(tested.made.arguments)](unsigned* shared) {
    const scalars& values = held;
    generated(in, out, shared, values.n, values.m, values.a, values.b, values.c);
  };
  const auto global = to_range<Dimensions>(tested.made.global_size);
  if (!tested.made.has_groups()) {
    group.parallel_for(global,
                       kiln::link([=](sycl::item<Dimensions>) { call(nullptr); }, *tested.code));
    return;
  }
  const sycl::local_accessor<unsigned> shared(local_words, group);
  group.parallel_for(
      sycl::nd_range<Dimensions>(global, to_range<Dimensions>(tested.made.local_size)),
      kiln::link([=](sycl::nd_item<Dimensions>) { call(&shared[0]); }, *tested.code));
}

class runner {
public:
  runner() { queue_.copy(make_input().data(), in_, input_words).wait(); }
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner() {
    sycl::free(in_, queue_);
    sycl::free(out_, queue_);
  }

  template <typename Scalars>
  std::vector<unsigned> launch(const subject& tested) {
    constexpr std::array forms{submit<Scalars, 0, 1>, submit<Scalars, 0, 2>, submit<Scalars, 0, 3>,
                               submit<Scalars, 1, 1>, submit<Scalars, 1, 2>, submit<Scalars, 1, 3>};
    static_assert(forms.size() == 3 * callers);
    std::vector<unsigned> output(output_words);
    queue_.memset(out_, 0, output_words * sizeof(unsigned));
    queue_.submit([&](sycl::handler& group) {
      forms[3 * tested.caller + tested.made.dimensions - 1](group, tested, in_, out_);
    });
    queue_.copy(out_, output.data(), output_words).wait_and_throw();
    return output;
  }

  /// Launches each until the JIT has made its variant. All have been launched once.
  void tune(const std::vector<subject>& subjects) {
    constexpr int hot_launches = 4;
    const auto mark = [&] { queue_.single_task([out = out_, steady = 1U] { *out = steady; }); };
    mark();
    std::this_thread::sleep_for(110ms);
    const std::uint64_t wanted = kiln::statistics().kernels_compiled + subjects.size() + 1;
    for (const subject& tested : subjects) {
      for (int count = 1; count < hot_launches; ++count) {
        launch<scalars>(tested);
      }
    }
    // Variants are made in order, so all the others are in use once this kernel's is counted.
    for (int count = 1; count < hot_launches; ++count) {
      mark();
    }
    const auto deadline = std::chrono::steady_clock::now() + 60s + subjects.size() * 10s;
    while (kiln::statistics().kernels_compiled < wanted) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error("a kernel was never tuned; KILN_LOG=jit says why");
      }
      std::this_thread::sleep_for(5ms);
    }
  }

  unsigned sub_group_size() {
    unsigned size = 0;
    queue_.parallel_for(sycl::nd_range<1>(1, 1),
                        [out = out_](sycl::nd_item<1>) { *out = __kiln_device_sub_group_size(); });
    queue_.copy(out_, &size, 1).wait_and_throw();
    return size;
  }

private:
  sycl::queue queue_{sycl::property::queue::in_order{}};
  unsigned* in_ = sycl::malloc_device<unsigned>(input_words, queue_);
  unsigned* out_ = sycl::malloc_device<unsigned>(output_words, queue_);
};

std::vector<subject> load(std::span<char*> paths) {
  std::vector<subject> subjects;
  std::map<std::pair<int, bool>, int> counts;
  for (const char* path : paths) {
    const kernel made = read_kernel(path);
    subjects.push_back({path, made, counts[{made.dimensions, made.has_groups()}]++ % callers});
  }
  return subjects;
}

} // namespace

int main(int argc, char** argv) try {
  runner device;
  if (argc == 1) {
    std::printf("%u\n", device.sub_group_size());
    return 0;
  }
  const std::string variants = argv[1];
  std::vector<subject> subjects = load({argv + 2, argv + argc});
  const auto run = [&](const char* variant, auto launch) {
    in_threads<runner>(subjects.size(), [&](runner& own, std::size_t index) {
      subject& tested = subjects[index];
      if (!tested.code) {
        tested.code = kiln::codelet::from_source(tested.made.source);
      }
      print_result(tested.path, variant, (own.*launch)(tested));
    });
  };
  run("first", &runner::launch<scalars>);
  if (variants.find("tuned") != std::string::npos) {
    device.tune(subjects);
    run("tuned", &runner::launch<scalars>);
  }
  if (variants.find("specialized") != std::string::npos) {
    run("specialized", &runner::launch<kiln::specialized<scalars>>);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
