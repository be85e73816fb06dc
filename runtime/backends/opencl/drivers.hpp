// Finds the installed OpenCL drivers, and loads each only when its devices are asked for.
//
// An ICD loader would load them all at once, PoCL and its LLVM included, and from one folder only.
#pragma once

#include "core/device.hpp"

#include <deque>

namespace kiln::opencl {

class driver {
public:
  explicit driver(std::string library) : library_(std::move(library)) {}

  const std::string& library() const { return library_; }
  /// `pocl`, `intel`, `nvidia` or nothing, judged by the library's name.
  std::string_view family() const;
  /// False if its name shows that it offers only CPUs.
  bool may_have_gpus() const;

  /// Loads the driver. Thread-safe. A broken driver has no devices, and harms no other.
  const std::vector<core::device*>& devices();
  /// Why it, or one of its devices, cannot be used. Set by `devices`.
  const std::string& problem() const { return problem_; }

private:
  void load();

  std::string library_;
  std::once_flag loaded_;
  std::vector<core::device*> devices_;
  std::string problem_;
};

/// Those that OCL_ICD_FILENAMES lists, then those of OCL_ICD_VENDORS, or without it those of the
/// system and of Kiln's toolchain.
std::deque<driver>& installed_drivers();

} // namespace kiln::opencl
