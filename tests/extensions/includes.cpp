// Where a codelet's headers are found, and that the cache follows.
#include "device_fixture.hpp"
#include "support/scratch_folder.hpp"

namespace {

namespace fs = std::filesystem;

/// Folders that each have a which.h, which names its folder in a warning.
struct include_fixture {
  include_fixture() {
    for (const char* folder : {"job", "other_job", "job/kernels", "named", "second", "cpath"}) {
      fs::create_directory(top / folder);
      put(folder);
    }
    fs::create_directory(top / "empty");
    fs::current_path(top / "job");
  }
  include_fixture(const include_fixture&) = delete;
  include_fixture& operator=(const include_fixture&) = delete;
  ~include_fixture() {
    fs::current_path(first_folder);
    unsetenv("CPATH");
    unsetenv("CPLUS_INCLUDE_PATH");
  }

  void put(const std::string& folder) const {
    top.write(folder + "/which.h", "#warning from <" + folder + ">");
  }

  static std::string found(const kiln::codelet_options& options, const char* name = "\"which.h\"") {
    const std::string log =
        kiln::codelet::from_source(std::string("#include ") + name, options).log();
    const std::size_t start = log.find("from <") + 6;
    return log.substr(start, log.find('>', start) - start);
  }

  kiln::codelet_options with(const char* folder) const {
    return kiln::codelet_options().include_directory(top / folder);
  }

  fs::path first_folder = fs::current_path();
  kiln_test::scratch_folder top;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_header, include_fixture)

BOOST_AUTO_TEST_CASE(in_a_named_folder_wins_over_the_working_folder) {
  BOOST_TEST(found(with("named")) == "named");
  BOOST_TEST(found(with("named").name("kernels/k.cpp")) == "named");
  BOOST_TEST(found(with("named").include_directory(".")) == "named");
  BOOST_TEST(found(with("empty").flag("-I../second")) == "second");
  BOOST_TEST(found(with("empty").flag("-I./kernels")) == "job/kernels");
  BOOST_TEST(found(with("named").flag("-iquote").flag(top / "second")) == "second");
  BOOST_TEST(found(with("empty").flag("-isystem").flag(top / "named")) == "named");
  BOOST_TEST(found(with("job").include_directory(top / "named")) == "job");
}

BOOST_AUTO_TEST_CASE(in_quotes_may_still_lie_in_the_working_folder) {
  BOOST_TEST(found({}) == "job");
  BOOST_TEST(found(with("empty")) == "job");
  check_contains(message_of(sycl::errc::build, [] { found({}, "<which.h>"); }), "not found");
}

BOOST_AUTO_TEST_CASE(finds_its_own_neighbours_first) {
  top.write("second/outer.h", "#include \"which.h\"");
  BOOST_TEST(found(with("named").include_directory(top / "second"), "<outer.h>") == "second");
}

BOOST_AUTO_TEST_CASE(in_a_named_folder_wins_over_the_environment) {
  setenv("CPATH", (top / "cpath").c_str(), 1);
  BOOST_TEST(found(with("empty"), "<which.h>") == "cpath");
  BOOST_TEST(found(with("named"), "<which.h>") == "named");
  BOOST_TEST(found(with("empty").flag("-isystem").flag(top / "named"), "<which.h>") == "named");
  setenv("CPLUS_INCLUDE_PATH", (top / "second:" + top.path() + "/named").c_str(), 1);
  BOOST_TEST(found(with("named"), "<which.h>") == "named");
  unsetenv("CPATH");
  BOOST_TEST(found(with("empty"), "<which.h>") == "second");
}

BOOST_AUTO_TEST_CASE(is_looked_for_again_when_another_would_be_found) {
  BOOST_TEST(found(with("empty")) == "job");
  fs::current_path(top / "other_job");
  BOOST_TEST(found(with("empty")) == "other_job");
  put("empty");
  BOOST_TEST(found(with("empty")) == "empty");
  fs::remove(top / "empty/which.h");
  BOOST_TEST(found(with("empty")) == "other_job");
}

BOOST_AUTO_TEST_CASE(in_a_named_folder_stays_cached_in_any_working_folder) {
  BOOST_TEST(found(with("named")) == "named");
  const auto compiled = kiln::statistics().codelets_compiled;
  fs::current_path(top / "other_job");
  BOOST_TEST(found(with("named")) == "named");
  BOOST_TEST(kiln::statistics().codelets_compiled == compiled);
}

BOOST_AUTO_TEST_SUITE_END()
