// Lists the GPUs of CUDA's driver, which is loaded only when they are asked for.
#include "cuda/cuda_device.hpp"
#include "cuda/description.hpp"
#include "device/registry.hpp"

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
        static_cast<cuda_device*>(member)->open_peer(*static_cast<cuda_device*>(peer));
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
  /// NVIDIA's OpenCL lists the same GPUs.
  bool is_listed() const override { return false; }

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

const std::vector<runtime::driver*>& drivers() {
  static const auto* const all = new std::vector<runtime::driver*>{new cuda_driver};
  return *all;
}

} // namespace

extern constinit const runtime::backend backend{"cuda", families, drivers};

} // namespace kiln::cuda
