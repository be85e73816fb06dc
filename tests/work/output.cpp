// What kernels print, through sycl::stream and printf.
#include "device_array.hpp"

#include <cstdio>
#include <set>
#include <sstream>
#include <string>

#include <unistd.h>

namespace {

/// What reaches the standard output until the command group is complete.
template <typename CommandGroup>
std::string output_of(const CommandGroup& command_group) {
  std::fflush(stdout);
  std::FILE* const file = std::tmpfile();
  BOOST_REQUIRE(file != nullptr);
  {
    struct redirection {
      ~redirection() {
        std::fflush(stdout);
        dup2(original, STDOUT_FILENO);
        close(original);
      }
      int original = dup(STDOUT_FILENO);
    } const restore;
    dup2(fileno(file), STDOUT_FILENO);
    test_queue().submit(command_group).wait_and_throw();
  }
  std::string text(lseek(fileno(file), 0, SEEK_END), '\0');
  BOOST_TEST(pread(fileno(file), text.data(), text.size(), 0) == std::ssize(text));
  std::fclose(file);
  return text;
}

template <typename Write>
std::string streamed(const Write& write, std::size_t size = 1024) {
  return output_of([&](sycl::handler& cgh) {
    const sycl::stream out(size, 256, cgh);
    cgh.single_task([=] { write(out); });
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(output)

BOOST_AUTO_TEST_CASE(a_stream_prints_each_kind_of_value) {
  const std::string text = streamed([](const sycl::stream& out) {
    out << "more than eight letters" << "" << ' ' << true << ' ' << -7L << ' ' << ~0UL << ' '
        << 0.25F << ' ' << static_cast<unsigned char>(200) << ' ' << reinterpret_cast<int*>(0x1230)
        << sycl::endl;
    out << sycl::float2(1.5F, -2) << sycl::id{1, 2, 3} << sycl::nd_range<1>(8, 4);
  });
  BOOST_TEST(text == "more than eight letters 1 -7 18446744073709551615 0.25 200 0x1230\n"
                     "{1.5, -2}{1, 2, 3}nd_range(global: {8}, local: {4}, offset: {0})");
}

BOOST_AUTO_TEST_CASE(manipulators_last_for_a_statement_except_those_for_base_and_sign) {
  const std::string text = streamed([](const sycl::stream& out) {
    out << sycl::hex << 255 << ' ' << -1 << ' ' << sycl::showbase << sycl::oct << 8 << ' ';
    out << 255 << ' ' << sycl::hex << 255 << sycl::noshowbase << ' ';
    out << sycl::setw(4) << 1 << ',' << 22 << sycl::showpos << ' ';
    out << 3 << sycl::noshowpos << ' ' << sycl::fixed << sycl::setprecision(2) << 1.0F << ' '
        << sycl::scientific << 1500.0F << ' ';
    out << 1.0F / 3 << ' ' << sycl::hexfloat << 0.5F;
  });
  BOOST_TEST(text == "ff ffffffff 010 255 0xff    1,  22 +3 1.00 1.50e+03 0.333333 0x1p-1");
}

BOOST_AUTO_TEST_CASE(work_items_do_not_mix_their_output) {
  std::string expected;
  for (int i = 0; i < 300; ++i) {
    expected += "item " + std::to_string(i) + " of 300\n";
  }
  BOOST_TEST(expected == output_of([](sycl::handler& cgh) {
               const sycl::stream out(8192, 32, cgh);
               cgh.parallel_for(sycl::nd_range<1>(300, 50), [=](sycl::nd_item<1> it) {
                 out << "item " << it.get_global_id(0);
                 sycl::group_barrier(it.get_group());
                 out << " of " << it.get_global_range(0) << sycl::endl;
               });
             }));
}

BOOST_AUTO_TEST_CASE(a_full_stream_keeps_the_start_of_its_output) {
  const std::string text = streamed(
      [](const sycl::stream& out) {
        for (int i = 0; i < 100'000; ++i) {
          out << 'x';
        }
      },
      100);
  BOOST_TEST((text.size() >= 100 && text.size() < 100'000));
  BOOST_TEST(text == std::string(text.size(), 'x'));
}

BOOST_AUTO_TEST_CASE(printf_formats_as_it_does_on_the_host) {
  const device_array<char> letters({'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 0});
  const std::string text = output_of([&](sycl::handler& cgh) {
    cgh.single_task([letters = letters.get()] {
      std::printf("%d %5.2f %zu %lld %#x %hhd %c 100%%\n", -3, 2.5F, ~std::size_t{0}, -(1LL << 40),
                  255U, static_cast<char>(-2), 'k');
      std::printf("[%s] [%-4s] [%.3s] [%*.*s] %p\n", letters, "ab", letters, 4, 2, letters + 1,
                  reinterpret_cast<void*>(0x10));
      std::printf(letters[0] == 'a' ? "first %d\n" : "other %d\n", 1);
      std::puts(letters + 1);
      std::putchar('!');
    });
  });
  BOOST_TEST(text == "-3  2.50 18446744073709551615 -1099511627776 0xff -2 k 100%\n"
                     "[abcdefghi] [ab  ] [abc] [  bc] 0x10\nfirst 1\nbcdefghi\n!");
}

BOOST_AUTO_TEST_CASE(each_call_to_printf_comes_out_whole_or_not_at_all) {
  for (const std::size_t count : {1000, 400'000}) {
    std::istringstream lines(output_of([=](sycl::handler& cgh) {
      cgh.parallel_for(count, [](std::size_t i) {
        if (i % 2 == 0) {
          std::printf("%zu doubled is %zu\n", i, 2 * i);
        }
      });
    }));
    std::set<std::size_t> seen;
    bool is_intact = true;
    for (std::string line; std::getline(lines, line);) {
      const std::size_t i = std::stoul(line);
      is_intact &= seen.insert(i).second &&
                   line == std::to_string(i) + " doubled is " + std::to_string(2 * i);
    }
    BOOST_TEST(is_intact);
    BOOST_TEST((count == 1000 ? seen.size() == 500 : seen.size() > 50'000));
  }
}

BOOST_AUTO_TEST_CASE(a_format_that_does_not_fit_its_arguments_is_refused) {
  const auto print = [](const char* format, auto... arguments) {
    std::printf(format, arguments...);
  };
  BOOST_CHECK_EXCEPTION(
      test_queue().single_task([=] { print("%d %d", 1); }), sycl::exception,
      [](const sycl::exception& error) {
        return std::string(error.what()).find("fewer arguments than its format needs") !=
               std::string::npos;
      });
}

BOOST_AUTO_TEST_SUITE_END()
