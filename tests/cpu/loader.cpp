// The loader of native code refuses what it cannot run.
#include "host/native/native_kernel.hpp"
#include "host/native/symbols.hpp"

#include <boost/test/unit_test.hpp>
#include <sycl/exception.hpp>

#include <bit>
#include <cmath>
#include <fstream>
#include <iterator>

using namespace kiln;

BOOST_AUTO_TEST_CASE(code_that_is_not_a_kernels_object_is_a_build_error) {
  std::ifstream self("/proc/self/exe", std::ios::binary);
  const std::string program{std::istreambuf_iterator<char>(self), {}};
  for (const std::string& code :
       {std::string(), std::string(1000, 'x'), program.substr(0, 40), program}) {
    program::artifact compiled{.code = code};
    BOOST_CHECK_EXCEPTION(
        host::native_loader().load(compiled, "kernel"), sycl::exception,
        [](const sycl::exception& error) { return error.code() == sycl::errc::build; });
  }
}

BOOST_AUTO_TEST_CASE(a_missing_library_function_is_named) {
  BOOST_CHECK_EXCEPTION(
      host::find_library_symbol("Sleef_absent"), sycl::exception, [](const sycl::exception& error) {
        return std::string_view(error.what()).find("Sleef_absent") != std::string_view::npos;
      });
}

BOOST_AUTO_TEST_CASE(every_half_survives_the_software_conversions) {
  const auto widen =
      reinterpret_cast<float (*)(_Float16)>(host::find_library_symbol("__extendhfsf2"));
  const auto narrow =
      reinterpret_cast<_Float16 (*)(float)>(host::find_library_symbol("__truncsfhf2"));
  BOOST_TEST(widen(std::bit_cast<_Float16>(std::uint16_t{0xc248})) == -3.140625F);
  BOOST_TEST(widen(std::bit_cast<_Float16>(std::uint16_t{3})) == 0x3p-24F);
  unsigned unchanged = 0;
  for (unsigned bits = 0; bits <= UINT16_MAX; ++bits) {
    const float value = widen(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
    unchanged += !std::isnan(value) && std::bit_cast<std::uint16_t>(narrow(value)) == bits ? 1 : 0;
  }
  constexpr unsigned nans = 2 * 1023;
  BOOST_TEST(unchanged == 65536 - nans);
}
