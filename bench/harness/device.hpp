// What each contestant (SYCL, CUDA or OpenCL) provides to the shared benchmark harness.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>

namespace bench {

/// The contestant's one device, with an in-order queue. Failures throw.
namespace device {
std::string name();
bool is_gpu();
void* allocate(std::size_t bytes);
void release(void* memory);
/// Copies in either direction, and waits.
void copy(void* to, const void* from, std::size_t bytes);
void wait();
} // namespace device

/// One way to run one workload.
struct implementation {
  const char* workload;
  const char* variant; ///< "plain", or what sets it apart from the contestant's plain one.
  /// Enqueues the work without waiting for it.
  void (*launch)(const void* workload, void* output);
};

template <typename Workload, void (*Launch)(const Workload&, typename Workload::result*)>
constexpr implementation implement(const char* variant = "plain") {
  return {Workload::name, variant, [](const void* workload, void* output) {
            Launch(*static_cast<const Workload*>(workload),
                   static_cast<typename Workload::result*>(output));
          }};
}

/// A static object of this type adds implementations to the program.
struct registration {
  registration(std::initializer_list<implementation> implementations);
};

} // namespace bench
