// A device with no kernels and no streams, whose memory is the host's.
#pragma once

#include "device/device.hpp"
#include "memory/host_memory.hpp"

#include <stdexcept>

namespace kiln_test {

class device_without_kernels : public kiln::runtime::device, kiln::program::loader {
public:
  device_without_kernels() : device(only_platform(), {}, *this) {}

  std::uint32_t clock_megahertz() const override { return 0; }
  std::unique_ptr<kiln::runtime::allocation> allocate(kiln::runtime::memory_kind, std::size_t bytes,
                                                      std::size_t alignment) override {
    return is_full ? nullptr : kiln::runtime::allocate_host_memory(bytes, alignment);
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
    copied += bytes;
  }
  std::unique_ptr<kiln::runtime::stream> make_stream(bool) override { return nullptr; }

  std::size_t copied = 0;
  bool is_full = false;

private:
  static kiln::runtime::platform& only_platform() {
    static kiln::runtime::platform all({});
    return all;
  }
  const kiln::program::target& target() const override { throw std::logic_error("no kernels"); }
  std::string identity() const override { return {}; }
  std::unique_ptr<kiln::program::executable> load(kiln::program::artifact&,
                                                  const std::string&) override {
    return nullptr;
  }
};

} // namespace kiln_test
