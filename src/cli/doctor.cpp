// kiln doctor: checks an installation the way that a user's program would meet it.
#include "commands.hpp"

#include "api/device_problems.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/compiler_flags.hpp"
#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jobs/source_job.hpp"
#include "program/modules.hpp"

#include <sycl/runtime.hpp>

#include <cstdio>
#include <cstdlib>

namespace kiln::cli {
namespace {

/// Takes a device's index, and runs a kernel with a codelet and maths on it.
constexpr std::string_view trial_program = R"(
#include <sycl/ext/kiln.hpp>
#include <cstdio>
namespace kiln = sycl::ext::kiln;
SYCL_EXTERNAL float f(float x);
int main(int, char** argv) try {
  sycl::queue queue(sycl::device::get_devices().at(std::stoi(argv[1])));
  float* cell = sycl::malloc_device<float>(1, queue);
  const auto code = kiln::codelet::from_source("float f(float x) { return sycl::exp(x); }");
  queue.fill(cell, 1.0f, 1).wait();
  queue.single_task(kiln::link([=] { *cell = f(*cell); }, code)).wait_and_throw();
  float e = 0;
  queue.copy(cell, &e, 1).wait();
  if (!(e > 2.718f && e < 2.719f)) throw std::runtime_error("the kernel's result is wrong");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
)";

class report {
public:
  /// `problem` is empty if all is well. A problem with something optional is only a note.
  bool add(const std::string& what, const std::string& problem, bool is_required = true) {
    const char* verdict = is_required ? "FAILED" : "note";
    std::printf("%-7s %s%s%s\n", problem.empty() ? "ok" : verdict, what.c_str(),
                problem.empty() ? "" : ": ", problem.c_str());
    std::fflush(stdout);
    has_failed_ = has_failed_ || (is_required && !problem.empty());
    return problem.empty();
  }

  void add_file(const std::string& what, const std::string& path, const char* otherwise,
                bool is_required = true) {
    add(concat(what, " (", path.empty() ? "not found" : path, ")"),
        path_exists(path) ? "" : otherwise, is_required);
  }

  bool add_run(const std::string& what, const process_result& run) {
    return add(what, run.succeeded ? "" : run.errors.empty() ? "it crashed" : run.errors);
  }

  int status() const { return has_failed_ ? 1 : 0; }

private:
  bool has_failed_ = false;
};

void try_devices(report& checks) {
  const char* temporary = std::getenv("TMPDIR");
  std::string folder = concat(temporary != nullptr ? temporary : "/tmp", "/kiln-doctor-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) {
    checks.add("a temporary folder", "cannot create " + folder);
    return;
  }
  const std::string program = folder + "/trial";
  if (checks.add_run("kiln++ builds a program", run_process({install_prefix() + "/bin/kiln++", "-x",
                                                             "c++", "-", "-o", program},
                                                            trial_program))) {
    int index = 0;
    for (const sycl::device& device : sycl::device::get_devices()) {
      checks.add_run("a kernel with a codelet runs on " +
                         device.get_info<sycl::info::device::name>(),
                     run_process({program, std::to_string(index++)}));
    }
  }
  unlink(program.c_str());
  rmdir(folder.c_str());
}

} // namespace

int doctor(const arguments& words) {
  expect_no_arguments(words);
  report checks;
  checks.add_file("Clang", clang_path(), "the toolchain is gone; install Kiln again");
  checks.add_file("the compiler of text", program::front_end_path(),
                  "codelet::from_source needs it");
  checks.add_file("the SPIR-V translator", spirv_translator_path(),
                  "Intel's devices and other OpenCL drivers need it", false);
  checks.add_file("libdevice", program::libdevice_path(),
                  "maths on NVIDIA's GPUs needs it; set KILN_LIBDEVICE", false);
  for (const char* kind : {"codelet", "cuda"}) {
    checks.add_file("a prelude of text",
                    concat(install_prefix(), "/lib/kiln/", kind, "_prelude.pch"),
                    "text will compile slowly; run 'kiln prelude'", false);
  }
  const auto& cache = kiln::cache::disk_cache::standard();
  checks.add(concat("the cache (", cache.folder(), ")"), cache.problem(), false);
  for (const auto& [driver, cause] : sycl::detail::list_device_problems()) {
    checks.add("a device of " + driver + " is left out", cause, false);
  }
  try_devices(checks);
  return checks.status();
}

} // namespace kiln::cli
