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

/// It is mapped while nothing borrows it. Each call needs the list's `mapping`.
class mapped_block {
public:
  mapped_block(opencl_device& owner, void* start, std::size_t size)
      : padded(start), bytes(size), context_(owner.context()), queue_(owner.copy_queue()) {}
  mapped_block(const mapped_block&) = delete;
  ~mapped_block() {
    if (may_release()) {
      warn_unless_success("unmapping shared memory", unmap());
      driver_of(context_).clSVMFree(context_, padded);
    }
  }

  void borrow() {
    check("clEnqueueSVMUnmap", unmap());
    ++loans_;
  }
  /// A new block counts as borrowed once. After a failure, the next loan's end tries again.
  cl_int give_back() {
    if (--loans_ > 0) {
      return CL_SUCCESS;
    }
    const cl_int status = driver_of(queue_).clEnqueueSVMMap(
        queue_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, padded, bytes, 0, nullptr, nullptr);
    is_mapped_ = status == CL_SUCCESS;
    return status;
  }

  void* const padded;
  const std::size_t bytes;

private:
  cl_int unmap() {
    if (!is_mapped_) {
      return CL_SUCCESS;
    }
    const cl_int status = driver_of(queue_).clEnqueueSVMUnmap(queue_, padded, 0, nullptr, nullptr);
    is_mapped_ = status != CL_SUCCESS;
    return status != CL_SUCCESS ? status : driver_of(queue_).clFinish(queue_);
  }

  cl_context context_;
  cl_command_queue queue_;
  int loans_ = 1;
  bool is_mapped_ = false;
};

namespace {

class loan {
public:
  /// This thread's latest. Only its own kernels are told of the blocks.
  static inline thread_local const loan* current = nullptr;

  explicit loan(svm_list& list) : list_(list), outer_(std::exchange(current, this)) {}
  loan(const loan&) = delete;
  ~loan() {
    current = outer_;
    const std::lock_guard lock(list_.mapping);
    for (const auto& block : blocks) {
      warn_unless_success("mapping shared memory", block->give_back());
    }
  }

  std::vector<std::shared_ptr<mapped_block>> blocks;

private:
  svm_list& list_;
  const loan* outer_;
};

/// The starts of the mapped allocations that `work` can touch.
std::set<const std::byte*> reached_by(const runtime::operation& work, svm_list& list) {
  std::set<const std::byte*> starts;
  const auto add = [&](const void* address) {
    const auto after = list.mapped.upper_bound(static_cast<const std::byte*>(address));
    if (after != list.mapped.begin()) {
      const auto& [start, block] = *std::prev(after);
      if (address < static_cast<std::byte*>(block->padded) + block->bytes) {
        starts.insert(start);
      }
    }
  };
  const auto is_device_block = [&](const std::byte* pointer) { // As a buffer's copy is.
    const std::shared_lock lock(list.mutex);
    return std::ranges::find(list.blocks, pointer) != list.blocks.end();
  };
  if (!runtime::for_each_reach(
          work, [&](const std::byte* first, auto) { add(first); }, is_device_block)) {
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
    void* padded = allocate_padded(0, bytes, alignment);
    if (padded == nullptr) {
      return nullptr;
    }
    auto made = std::make_shared<mapped_block>(device_, padded, bytes + padding_for(alignment));
    if (made->give_back() != CL_SUCCESS) {
      return nullptr;
    }
    // It does not count as the host's memory, so that Kiln's own copies borrow it too.
    block result = adopt(padded, alignment, false, [this, padded] { release(padded); });
    const std::lock_guard lock(list().mapping);
    list().mapped.emplace(result->data, std::move(made));
    return result;
  }

  std::shared_lock<std::shared_mutex> expose_to(cl_kernel kernel, std::uint64_t& told) override {
    std::vector<void*> more;
    if (loan::current != nullptr) {
      std::ranges::transform(loan::current->blocks, std::back_inserter(more),
                             &mapped_block::padded);
    }
    return expose_with(std::move(more), kernel, told);
  }

  std::shared_ptr<void> lend(const runtime::operation& work, cl_command_queue queue) override {
    std::unique_lock lock(list().mapping);
    const bool is_needed = !reached_by(work, list()).empty();
    lock.unlock();
    if (!is_needed) {
      return nullptr;
    }
    if (queue != nullptr) { // The host keeps its memory while earlier commands run.
      KILN_CL(clFinish, queue);
    }
    auto lent = std::make_shared<loan>(list());
    const std::lock_guard until_borrowed(list().mapping);
    for (const std::byte* start : reached_by(work, list())) {
      list().mapped.at(start)->borrow();
      lent->blocks.push_back(list().mapped.at(start));
    }
    return lent;
  }

private:
  /// If a command that takes everything has the block, it goes when that gives it back.
  void release(void* padded) {
    const std::lock_guard lock(list().mapping);
    list().mapped.erase(list().mapped.lower_bound(static_cast<std::byte*>(padded)));
  }
};

} // namespace

std::unique_ptr<memory_model> make_mapped_svm(opencl_device& owner) {
  return std::make_unique<mapped_svm>(owner);
}

} // namespace kiln::opencl
