// An OpenCL driver that only describes itself: one NVIDIA GPU, whose driver's version and compute
// capability are those in PRETEND_DRIVER and PRETEND_CAPABILITY.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

template <typename Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A query that is not listed is answered with zeros.
cl_int describe(cl_uint name, std::size_t room, void* value, std::size_t* size) {
  std::map<cl_uint, std::string> answers{
      {CL_PLATFORM_NAME, "NVIDIA CUDA"},
      {CL_DEVICE_NAME, "Pretend GPU"},
      {CL_DEVICE_EXTENSIONS, std::getenv("PRETEND_NO_DOUBLES") != nullptr ? "" : "cl_khr_fp64"},
      {CL_DEVICE_VERSION, "OpenCL 3.0 CUDA"},
      {CL_DRIVER_VERSION, std::getenv("PRETEND_DRIVER")},
      {CL_DEVICE_TYPE, bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_SVM_CAPABILITIES, bytes_of(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)},
      {CL_DEVICE_WARP_SIZE_NV, bytes_of(32)},
      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
       bytes_of(std::atoi(std::getenv("PRETEND_CAPABILITY")))}};
  const std::string& answer = answers[name];
  if (size != nullptr) {
    *size = answer.size();
  }
  if (value != nullptr) {
    std::memset(value, 0, room);
    answer.copy(static_cast<char*>(value), room);
  }
  return CL_SUCCESS;
}

const cl_icd_dispatch* only_object;

template <typename Handle>
cl_int list_one(Handle* found, cl_uint* count) {
  if (found != nullptr) {
    *found = reinterpret_cast<Handle>(&only_object);
  }
  if (count != nullptr) {
    *count = 1;
  }
  return CL_SUCCESS;
}

} // namespace

extern "C" [[gnu::visibility("default")]] cl_int
clIcdGetPlatformIDsKHR(cl_uint, cl_platform_id* platforms, cl_uint* num_platforms) {
  static cl_icd_dispatch table{};
  const auto query = [](auto, cl_uint name, std::size_t room, void* value, std::size_t* size) {
    return describe(name, room, value, size);
  };
  table.clGetPlatformInfo = query;
  table.clGetDeviceInfo = query;
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id* devices,
                            cl_uint* count) { return list_one(devices, count); };
  only_object = &table;
  return list_one(platforms, num_platforms);
}
