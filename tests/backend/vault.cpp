// A whole back end: two devices whose memory the host cannot touch, since it is locked except while
// its device is at work. For code, it borrows the loader of the `host` back end.
#include "base/overloaded.hpp"
#include "base/stopwatch.hpp"
#include "device/registry.hpp"
#include "host/native/native_kernel.hpp"
#include "memory/host_memory.hpp"

#include <sys/mman.h>

namespace kiln::vault {
namespace {

constexpr std::size_t capacity = std::size_t{1} << 32;

runtime::device_info describe(int index) {
  runtime::device_info d;
  d.name = "Vault " + std::to_string(index);
  d.vendor = d.version = d.driver_version = "1";
  d.device_type = sycl::info::device_type::cpu;
  d.aspects = {sycl::aspect::cpu, sycl::aspect::fp16, sycl::aspect::fp64, sycl::aspect::atomic64};
  d.half_fp_config = d.single_fp_config = d.double_fp_config = {sycl::info::fp_config::inf_nan};
  d.max_compute_units = 1;
  d.max_work_group_size = 1024;
  d.max_local_size.fill(d.max_work_group_size);
  d.sub_group_size = runtime::this_processor().sub_group_size;
  d.sub_group_sizes = {d.sub_group_size};
  d.global_mem_size = d.max_mem_alloc_size = capacity;
  d.local_mem_size = 65536;
  d.needs_groups = false;
  d.derive_the_rest();
  return d;
}

struct locked_block final : runtime::allocation {
  using allocation::allocation;
  bool is_on_host() const override { return false; }
};

class vault_device final : public runtime::device {
public:
  vault_device(runtime::platform& owner, int index) : device(owner, describe(index), loader_) {}

  template <typename Work>
  void while_unlocked(Work work) {
    const std::lock_guard lock(mutex_);
    mprotect(memory_, capacity, PROT_READ | PROT_WRITE);
    work();
    mprotect(memory_, capacity, PROT_NONE);
  }

  std::uint32_t clock_megahertz() const override { return 1; }

  /// The device's own memory is never used twice.
  std::unique_ptr<runtime::allocation> allocate(runtime::memory_kind kind, std::size_t bytes,
                                                std::size_t alignment) override {
    if (kind != runtime::memory_kind::device) {
      return runtime::allocate_host_memory(bytes, alignment);
    }
    const std::lock_guard lock(mutex_);
    void* start = memory_ + used_;
    std::size_t left = capacity - used_;
    if (std::align(std::max<std::size_t>(alignment, 128), bytes, start, left) == nullptr) {
      return nullptr;
    }
    used_ = capacity - left + bytes;
    return std::make_unique<locked_block>(start);
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    while_unlocked([&] { std::memcpy(destination, source, bytes); });
  }

  std::unique_ptr<runtime::stream> make_stream(bool) override;

private:
  host::native_loader loader_;
  std::mutex mutex_;
  std::byte* memory_ = static_cast<std::byte*>(
      mmap(nullptr, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t used_ = 0;
};

class vault_stream final : public runtime::stream {
public:
  explicit vault_stream(vault_device& owner) : device_(owner) {}

  runtime::start_cost predict(const runtime::operation&) const override {
    return runtime::start_cost::long_lasting;
  }

  void start(const runtime::operation& next, runtime::run_entry& entry) override {
    finish_through(entry.ticket);
    const auto launch = [](const runtime::prepared_launch& ready) {
      const auto& code = static_cast<const host::native_kernel&>(*ready.code);
      code.run(ready.closure.data(), ready.layout.block, 0, code.work_count(ready.layout.block));
    };
    const auto transfer = [](const auto& bytes) { runtime::run_on_host(bytes, 0, bytes.bytes); };
    entry.start_time = monotonic_nanoseconds();
    device_.while_unlocked([&] { runtime::for_each_step(next, overloaded{launch, transfer}); });
    entry.end_time = monotonic_nanoseconds();
  }

  void wait(std::uint64_t) override {}

private:
  vault_device& device_;
};

std::unique_ptr<runtime::stream> vault_device::make_stream(bool) {
  return std::make_unique<vault_stream>(*this);
}

constexpr std::array<std::string_view, 1> families{"vault"};

class vault_driver final : public runtime::driver {
public:
  std::string name() const override { return "the tests"; }
  std::string_view family() const override { return families[0]; }
  bool may_have_gpus() const override { return false; }

private:
  void load() override {
    for (const int index : {0, 1}) {
      add_device([&] { return new vault_device(platform_, index); });
    }
  }

  runtime::platform platform_{{static_cast<sycl::backend>(100), "Vault", "Kiln", "1"}};
};

const std::vector<runtime::driver*>& drivers() {
  static const auto* const all = new std::vector<runtime::driver*>{new vault_driver};
  return *all;
}

} // namespace

extern constinit const runtime::backend backend{"vault", families, drivers};

} // namespace kiln::vault
