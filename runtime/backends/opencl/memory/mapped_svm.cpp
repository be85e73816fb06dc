// Host and shared memory for a driver that has only coarse shared virtual memory.
//
// OpenCL lets the host touch such a block only while it is mapped, and a device only while it is
// not. So the blocks are mapped at rest, and a command borrows those that it reaches.
#include "base/error.hpp"
#include "base/overloaded.hpp"
#include "memory/reach.hpp"
#include "memory/usm_table.hpp"
#include "opencl/memory/svm.hpp"

#include <set>

namespace kiln::opencl {
namespace {

using mapped_block = svm_list::mapped_block;

/// What this thread has unmapped. Only its own kernels are told of them.
thread_local const std::vector<mapped_block>* borrowed = nullptr;

cl_int map(cl_command_queue queue, const mapped_block& block) {
  return driver_of(queue).clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, block.padded,
                                          block.padded_bytes, 0, nullptr, nullptr);
}

class loan {
public:
  loan(std::unique_lock<std::mutex> lock, cl_command_queue queue)
      : lock_(std::move(lock)), queue_(queue) {
    borrowed = &blocks_;
  }
  loan(const loan&) = delete;
  ~loan() {
    borrowed = nullptr;
    for (const mapped_block& block : blocks_) {
      warn_unless_success("mapping shared memory", map(queue_, block));
    }
  }

  void take(const mapped_block& block) {
    KILN_CL(clEnqueueSVMUnmap, queue_, block.padded, 0, nullptr, nullptr);
    blocks_.push_back(block);
  }

private:
  std::unique_lock<std::mutex> lock_;
  cl_command_queue queue_;
  std::vector<mapped_block> blocks_;
};

/// The starts of the mapped allocations that `work` can touch.
std::set<const std::byte*> reached_by(const runtime::operation& work, const svm_list& list) {
  std::set<const std::byte*> starts;
  const auto add = [&](const void* address) {
    const auto after = list.mapped.upper_bound(static_cast<const std::byte*>(address));
    if (after != list.mapped.begin()) {
      const auto& [start, block] = *std::prev(after);
      if (address < static_cast<std::byte*>(block.padded) + block.padded_bytes) {
        starts.insert(start);
      }
    }
  };
  if (!runtime::for_each_reach(work, [&](const std::byte* first, auto) { add(first); })) {
    // The others are free, or hold other launches' failures.
    for (const auto& [start, block] : list.mapped) {
      if (runtime::usm_table::get().find(start)) {
        starts.insert(start);
      }
    }
  }
  runtime::for_each_step(work, overloaded{[&](const runtime::prepared_launch& launch) {
                                            add(launch.failure.get());
                                            for (const auto& [offset, bytes] : launch.results) {
                                              add(bytes != 0 ? launch.pointer_at(offset) : nullptr);
                                            }
                                          },
                                          [](const auto&) {}});
  if (const auto* sequence = std::get_if<runtime::ref<runtime::operation_sequence>>(&work)) {
    for (const runtime::sequence_step& step : (*sequence)->steps) {
      for (const runtime::fused_failure& member : step.fused_failures) {
        add(member.record.get());
      }
    }
  }
  return starts;
}

class mapped_svm final : public listed_svm {
public:
  using listed_svm::listed_svm;

  block allocate(runtime::memory_kind kind, std::size_t bytes, std::size_t alignment) override {
    if (kind == runtime::memory_kind::device) {
      return listed_svm::allocate(kind, bytes, alignment);
    }
    const mapped_block made{allocate_padded(0, bytes, alignment), bytes + padding_for(alignment)};
    if (made.padded == nullptr) {
      return nullptr;
    }
    if (map(device_.copy_queue(), made) != CL_SUCCESS) {
      free(made.padded);
      return nullptr;
    }
    // It does not count as the host's memory, so that Kiln's own copies borrow it too.
    block result = adopt(made.padded, alignment, false, [this, made] { release(made); });
    const std::lock_guard lock(list().lending);
    list().mapped.emplace(result->data, made);
    return result;
  }

  std::shared_lock<std::shared_mutex> expose_to(cl_kernel kernel, std::uint64_t& told) override {
    std::vector<void*> more;
    if (borrowed != nullptr) {
      std::ranges::transform(*borrowed, std::back_inserter(more), &mapped_block::padded);
    }
    return expose_with(std::move(more), kernel, told);
  }

  std::shared_ptr<void> lend(const runtime::operation& work, cl_command_queue queue) override {
    std::unique_lock lock(list().lending);
    if (reached_by(work, list()).empty()) {
      return nullptr;
    }
    if (queue != nullptr) { // The host keeps its memory while earlier commands run.
      lock.unlock();
      KILN_CL(clFinish, queue);
      lock.lock();
    }
    auto lent = std::make_shared<loan>(std::move(lock), device_.copy_queue());
    for (const std::byte* start : reached_by(work, list())) {
      lent->take(list().mapped.at(start));
    }
    KILN_CL(clFinish, device_.copy_queue());
    return lent;
  }

private:
  void release(const mapped_block& made) noexcept try {
    {
      const std::lock_guard lock(list().lending);
      list().mapped.erase(list().mapped.lower_bound(static_cast<std::byte*>(made.padded)));
    }
    KILN_CL(clEnqueueSVMUnmap, device_.copy_queue(), made.padded, 0, nullptr, nullptr);
    KILN_CL(clFinish, device_.copy_queue());
    free(made.padded);
  } catch (...) {
    print_error("a block of memory is lost", std::current_exception());
  }
};

} // namespace

std::unique_ptr<memory_model> make_mapped_svm(opencl_device& owner) {
  return std::make_unique<mapped_svm>(owner);
}

} // namespace kiln::opencl
