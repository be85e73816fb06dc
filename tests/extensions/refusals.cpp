// Code that no device can run is refused at submission, with the way to it.
#include "device_fixture.hpp"

#include <unistd.h>

namespace {

int mutable_global = 0;

int grow(int n) { return n < 2 ? n : grow(*static_cast<int*>(__builtin_alloca(n))) + grow(1); }
int process_id() { return getpid(); }

struct shape {
  virtual ~shape() = default;
  virtual int sides() const = 0;
};

struct refusal_fixture : device_fixture {
  template <typename Body>
  std::string refusal(const Body& body) {
    return message_of(sycl::errc::build,
                      [&] { queue.single_task([body, out = cells] { body(out); }); });
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(what_cannot_run_on_a_device_is_refused_by_name, refusal_fixture) {
  check_contains(refusal([](int* out) { *out = grow(*out); }), "grow(int)', which is recursive");
  check_contains(refusal([](int* out) { *out = reinterpret_cast<shape*>(out)->sides(); }),
                 "makes a virtual call or calls through a function pointer");
  check_contains(refusal([](int* out) { *reinterpret_cast<int**>(out) = new int; }),
                 "allocates or frees memory with 'operator new(unsigned long)'");
  check_contains(refusal([](int* out) { *out = ++mutable_global; }),
                 "uses the variable '(anonymous namespace)::mutable_global'");
  check_contains(refusal([](int* out) { *out = static_cast<int>(*out * 1.1L); }),
                 "uses long double");
  check_contains(refusal([](int*) { asm volatile("nop"); }), "contains inline assembly");
  check_contains(
      refusal([](int* out) { *out = static_cast<int*>(__builtin_alloca(*out))[out[1]]; }),
      "an array whose size is not a constant");

  const std::string host_only = refusal([](int* out) { *out = process_id(); });
  check_contains(host_only, "it calls 'getpid', which nothing defines for the device");
  check_contains(host_only, "\n  in (anonymous namespace)::process_id at ");
  check_contains(host_only, "refusals.cpp:11");

  queue.single_task([out = cells] { *out = 1; });
  BOOST_TEST(cell() == 1);
}
