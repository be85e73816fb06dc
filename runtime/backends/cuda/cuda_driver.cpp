// Lists the GPUs of CUDA's driver, which is loaded only when they are asked for.
#include "base/lifecycle/imports.hpp"
#include "base/paths.hpp"
#include "cuda/cuda_device.hpp"
#include "cuda/description.hpp"
#include "device/registry.hpp"

#include <dlfcn.h>
#include <optional>

namespace kiln::cuda {
namespace {

constexpr std::array<std::string_view, 1> families{"cuda"};

class cuda_platform final : public runtime::platform {
public:
  cuda_platform() : platform(describe_platform()) {}

  /// In one context, kernels reach the other members' device memory where the hardware can.
  std::vector<runtime::device*> join(const std::vector<runtime::device*>& members) override {
    for (runtime::device* member : members) {
      for (runtime::device* peer : members) {
        member->open_peer(*peer);
      }
    }
    return members;
  }
};

class cuda_driver final : public runtime::driver {
public:
  std::string name() const override { return library_name; }
  std::string_view family() const override { return families[0]; }
  bool may_have_gpus() const override { return true; }
  std::string_view hardware() const override { return "nvidia"; }
  /// Above NVIDIA's OpenCL, unless the program uses only that one's interoperability.
  int priority() const override {
    static const bool is_named = program_imports({"4sycl6detail4cuda"});
    return is_named ? 3 : 1;
  }

private:
  void load() override {
    load_driver();
    platform_.emplace();
    int count = 0;
    KILN_CU(cuDeviceGetCount, &count);
    for (int index = 0; index < count; ++index) {
      add_device([&] {
        int gpu = 0;
        KILN_CU(cuDeviceGet, &gpu, index);
        return new cuda_device(*platform_, gpu);
      });
    }
  }

  std::optional<cuda_platform> platform_;
};

/// The second file is Windows' driver, as Linux sees it under WSL.
bool may_be_installed() {
  return path_exists("/dev/nvidiactl") || path_exists("/dev/dxg") ||
         dlsym(RTLD_DEFAULT, "cuInit") != nullptr;
}

const std::vector<runtime::driver*>& drivers() {
  static const auto* const all = may_be_installed()
                                     ? new std::vector<runtime::driver*>{new cuda_driver}
                                     : new std::vector<runtime::driver*>;
  return *all;
}

} // namespace

extern constinit const runtime::backend backend{"cuda", families, drivers};

} // namespace kiln::cuda
