// The copies of device_global variables, one for each device of each context.
#include "api/globals.hpp"

#include "api/group_state.hpp"
#include "base/lifecycle/fork.hpp"

#include <sycl/runtime/usm.hpp>

#include <map>
#include <mutex>

namespace sycl {
namespace detail {
namespace {

struct variable {
  std::size_t bytes;
  std::size_t alignment;
  /// Up to its last byte that is not zero. A copy, because its library may be unloaded.
  std::string start;
};

/// Like the variables themselves, these last until the process ends, and so does their context.
struct device_copies {
  context owner;
  std::vector<void*> addresses{nullptr}; ///< By number.
  void* table = nullptr;
};

class registry {
public:
  static registry& get() {
    static auto* const only = new registry;
    return *only;
  }

  void add(const kiln::abi::global_number& number, std::size_t bytes, std::size_t alignment) {
    const std::lock_guard lock(mutex_);
    if (number.value == 0) {
      const std::string_view whole(reinterpret_cast<const char*>(&number), bytes);
      variables_.push_back(
          {bytes, alignment, std::string(whole.substr(0, whole.find_last_not_of('\0') + 1))});
      number.value = variables_.size();
    }
  }

  void* table(const queue_state& user) {
    const std::lock_guard lock(mutex_);
    return complete(user).table;
  }

  void* address(const queue_state& user, const kiln::abi::global_number& number) {
    const std::lock_guard lock(mutex_);
    return complete(user).addresses[number.value];
  }

private:
  registry() { kiln::hold_across_fork(kiln::fork_rank::scheduler, mutex_); }

  static void* make_copy(const queue_state& user, const variable& original) {
    const device& target = state_of(user.context).member_for(user.device);
    void* copy = aligned_alloc_device(original.alignment, original.bytes, target, user.context);
    if (copy == nullptr) {
      fail(errc::memory_allocation, "a device_global of ", original.bytes,
           " bytes does not fit in the memory of ", user.device.info.name);
    }
    std::string contents = original.start;
    contents.resize(original.bytes);
    user.device.copy(copy, contents.data(), contents.size());
    return copy;
  }

  /// A library that is loaded later brings a new table. Kernels that are running keep the old one.
  device_copies& complete(const queue_state& user) {
    device_copies& copies =
        copies_.try_emplace({&state_of(user.context), &user.device}, user.context).first->second;
    while (copies.addresses.size() <= variables_.size()) {
      copies.table = nullptr;
      copies.addresses.push_back(make_copy(user, variables_[copies.addresses.size() - 1]));
    }
    if (copies.table == nullptr) {
      const std::size_t bytes = copies.addresses.size() * sizeof(void*);
      copies.table = make_copy(
          user, {bytes, alignof(void*), {reinterpret_cast<char*>(copies.addresses.data()), bytes}});
    }
    return copies;
  }

  std::mutex mutex_;
  std::vector<variable> variables_;
  std::map<std::pair<const context_state*, const runtime::device*>, device_copies> copies_;
};

} // namespace

void* table_of_globals(const queue_state& user) { return registry::get().table(user); }

} // namespace detail

char* handler::global_part(const kiln::abi::global_number& variable, std::size_t size,
                           std::size_t count, std::size_t first) {
  if (first > size || count > size - first) {
    detail::fail(errc::invalid, "a copy of ", count, " elements from element ", first,
                 " overruns a device_global of ", size);
  }
  return static_cast<char*>(
      detail::registry::get().address(*detail::group_of(*this).queue, variable));
}

} // namespace sycl

void __kiln_register_global(const kiln_abi::global_number* variable, std::size_t bytes,
                            std::size_t alignment) {
  sycl::detail::registry::get().add(*variable, bytes, alignment);
}
