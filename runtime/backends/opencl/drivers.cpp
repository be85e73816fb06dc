// Finds the installed OpenCL drivers, and loads each only when its devices are asked for.
//
// An ICD loader would load them all at once, PoCL and its LLVM included, and from one folder only.
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/lifecycle/imports.hpp"
#include "base/lifecycle/libraries.hpp"
#include "base/paths.hpp"
#include "device/registry.hpp"
#include "opencl/opencl_platform.hpp"

#include <cstdlib>
#include <deque>
#include <dirent.h>
#include <dlfcn.h>
#include <set>

namespace kiln::opencl {
namespace {

constexpr std::string_view nvidia_library = "libnvidia-opencl.so.1";

std::string first_line_of(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  const std::string line = text.substr(0, text.find('\n'));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

bool is_pocl(const std::string& library) {
  return library.find("pocl", library.rfind('/') + 1) != std::string::npos;
}

/// A second copy's modules would bind to the first by its soname, and crash.
void refuse_second_pocl(const std::string& library) {
  void* loaded = dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD);
  if (loaded != nullptr && loaded != dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    fail(errc::platform, "another copy of PoCL is loaded, and a process can hold only one");
  }
}

/// False if there is no such folder.
bool add_folder(const std::string& path, std::vector<std::string>& libraries) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) {
    return false;
  }
  std::set<std::string> files;
  while (const dirent* entry = readdir(folder.get())) {
    if (std::string_view(entry->d_name).ends_with(".icd")) {
      files.insert(entry->d_name);
    }
  }
  for (const std::string& file : files) {
    libraries.push_back(first_line_of(concat(path, '/', file)));
  }
  return true;
}

/// Those that OCL_ICD_FILENAMES lists, then those of OCL_ICD_VENDORS, or without it those of the
/// system and of Kiln's toolchain.
std::vector<std::string> find_libraries() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  const std::string system_folder = "/etc/OpenCL/vendors";
  std::vector<std::string> libraries = split(variable("OCL_ICD_FILENAMES"), ':');
  const std::ptrdiff_t named = std::ssize(libraries);
  const std::string vendors = variable("OCL_ICD_VENDORS");
  if (vendors.empty()) {
    add_folder(system_folder, libraries);
    // Containers are often given NVIDIA's libraries without the file that registers them.
    if (path_exists("/dev/nvidiactl")) {
      libraries.emplace_back(nvidia_library);
    }
    std::vector<std::string> own;
    add_folder(toolchain_prefix() + system_folder, own);
    // A process can hold only one PoCL, and Kiln is tested with its toolchain's.
    if (std::ranges::any_of(own, is_pocl)) {
      libraries.erase(std::remove_if(libraries.begin() + named, libraries.end(), is_pocl),
                      libraries.end());
    }
    libraries.insert(libraries.end(), own.begin(), own.end());
  } else if (vendors.ends_with(".icd")) {
    libraries.push_back(
        first_line_of(path_exists(vendors) ? vendors : concat(system_folder, '/', vendors)));
  } else if (!add_folder(vendors, libraries)) {
    libraries.push_back(vendors);
  }
  return libraries;
}

/// Two names can lead to one library, whose devices must be listed once.
bool is_first_to_load(void* library) {
  static std::mutex mutex;
  static auto* const loaded = new std::set<void*>;
  const std::lock_guard lock(mutex);
  return loaded->insert(library).second;
}

template <typename Function>
Function* find_function(void* library, const char* name) {
  using look_up = void*(const char*);
  auto* finder = reinterpret_cast<look_up*>(dlsym(library, "clGetExtensionFunctionAddress"));
  return reinterpret_cast<Function*>(finder != nullptr ? finder(name) : dlsym(library, name));
}

/// In version 2 of the ICD protocol, which PoCL speaks, a loader calls through a second table that
/// it gives the platform and that each new object inherits. Objects made before the application's
/// loader starts would have none, and it would crash on what `get_native` returns.
void provide_loader_table(void* library, cl_platform_id platform) {
  auto* set_table = find_function<cl_int(cl_platform_id, const void*)>(
      library, "clIcdSetPlatformDispatchDataKHR");
  if (set_table != nullptr && reinterpret_cast<void* const*>(platform)[1] == nullptr) {
    check("clIcdSetPlatformDispatchDataKHR", set_table(platform, &driver_of(platform)));
  }
}

std::vector<cl_platform_id> platforms_of(void* library) {
  constexpr const char* name = "clIcdGetPlatformIDsKHR";
  auto* list = find_function<cl_int(cl_uint, cl_platform_id*, cl_uint*)>(library, name);
  if (list == nullptr) {
    fail(errc::platform, "it is not an installable OpenCL driver");
  }
  cl_uint count = 0;
  const cl_int status = list(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    fail(errc::platform, "it found no hardware");
  }
  check(name, status);
  std::vector<cl_platform_id> platforms(count);
  check(name, list(count, platforms.data(), nullptr));
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status =
      driver_of(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) {
    return {};
  }
  check("clGetDeviceIDs", status);
  std::vector<cl_device_id> devices(count);
  KILN_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  return devices;
}

constexpr std::array<std::string_view, 3> families{"pocl", "intel", "nvidia"};

class opencl_driver final : public runtime::driver {
public:
  explicit opencl_driver(std::string library) : library_(std::move(library)) {}

  std::string name() const override { return library_; }

  /// Judged by the library's name.
  std::string_view family() const override {
    const std::string_view file = std::string_view(library_).substr(library_.rfind('/') + 1);
    for (const std::string_view known : families) {
      if (file.find(known) != std::string_view::npos) {
        return known;
      }
    }
    return file.starts_with("libigdrcl") ? "intel" : "";
  }

  std::string_view hardware() const override { return family() == "nvidia" ? "nvidia" : ""; }

  /// A program that trades objects with OpenCL needs its devices to be OpenCL's.
  int priority() const override {
    static const bool is_named =
        program_imports({"4sycl6detail6opencl", "4sycl6opencl", "interop_handle12opencl_",
                         "interop_handle13opencl_", "interop_handle14opencl_"});
    return is_named ? 2 : 0;
  }

  bool may_have_gpus() const override {
    return family() != "pocl" && library_.find("libintelocl") == std::string::npos;
  }

private:
  void load() override {
    if (is_pocl(library_)) {
      refuse_second_pocl(library_);
    }
    const guest_call starting_threads;
    if (family() == "nvidia") {
      // If the driver loaded its compiler itself, that would end before the program's statics do.
      open_library("libnvidia-ptxjitcompiler.so.1");
    }
    void* library = open_library(library_);
    if (library == nullptr) {
      fail(errc::platform, dlerror());
    }
    if (!is_first_to_load(library)) {
      return;
    }
    note_driver_loaded();
    for (cl_platform_id id : platforms_of(library)) {
      provide_loader_table(library, id);
      opencl_platform& owner = platforms_.emplace_back(id);
      for (cl_device_id member : devices_of(id)) {
        add_device([&] { return owner.make_device(member); });
      }
    }
  }

  std::string library_;
  std::deque<opencl_platform> platforms_;
};

const std::vector<runtime::driver*>& installed_drivers() {
  static const auto* const drivers = [] {
    auto* found = new std::vector<runtime::driver*>;
    std::set<std::string> seen{""};
    for (std::string& library : find_libraries()) {
      if (seen.insert(library).second) {
        found->push_back(new opencl_driver(std::move(library)));
      }
    }
    return found;
  }();
  return *drivers;
}

} // namespace

extern constinit const runtime::backend backend{"opencl", families, installed_drivers};

} // namespace kiln::opencl
