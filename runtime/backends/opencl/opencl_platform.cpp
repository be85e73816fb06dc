// An OpenCL platform, and the OpenCL contexts in which its devices work together.
#include "opencl/opencl_platform.hpp"

#include "base/lifecycle/libraries.hpp"

namespace kiln::opencl {

opencl_device* opencl_platform::make_device(cl_device_id member) {
  return new opencl_device(*this, member, {});
}

owned<cl_context> opencl_platform::make_context(const std::vector<cl_device_id>& members) const {
  const guest_call starting_threads;
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(id)};
  cl_int status = CL_SUCCESS;
  owned made(driver_of(id).clCreateContext(properties.data(), members.size(), members.data(),
                                           nullptr, nullptr, &status));
  check("clCreateContext", status);
  return made;
}

std::vector<runtime::device*> opencl_platform::join(const std::vector<runtime::device*>& members) {
  std::vector<cl_device_id> ids;
  ids.reserve(members.size());
  for (runtime::device* member : members) {
    ids.push_back(static_cast<opencl_device*>(member)->id());
  }
  std::unique_lock lock(mutex_);
  owned<cl_context>& joint = joint_contexts_[ids];
  if (!joint) {
    joint = make_context(ids);
  }
  lock.unlock();
  return join_in(joint.get(), members);
}

std::vector<runtime::device*>
opencl_platform::join_in(cl_context native, const std::vector<runtime::device*>& members) {
  if (members.size() == 1 && static_cast<opencl_device*>(members.front())->context() == native) {
    return members;
  }
  const std::lock_guard lock(mutex_);
  std::vector<runtime::device*> workers;
  for (runtime::device* member : members) {
    auto& worker = joined_[{native, member}];
    if (!worker) {
      worker = std::make_unique<opencl_device>(*this, static_cast<opencl_device*>(member)->id(),
                                               owned<cl_context>::share(native));
    }
    workers.push_back(worker.get());
  }
  return workers;
}

} // namespace kiln::opencl
