// How Kiln finds the back ends, and through them the devices.
#pragma once

#include "device/device.hpp"

namespace kiln::runtime {

/// A source of platforms that is loaded as a whole, and only when they are asked for. Lives until
/// the process ends. Thread-safe.
class driver {
public:
  virtual ~driver() = default;

  /// For messages, such as the path of its library.
  virtual std::string name() const = 0;
  /// Which of its back end's `families` it belongs to, if any.
  virtual std::string_view family() const = 0;
  /// False if it is known without loading it that it offers only CPUs.
  virtual bool may_have_gpus() const = 0;
  /// Whether it has a CPU that `is_preferred`. A selector of CPUs loads no other driver.
  virtual bool has_preferred_cpu() const { return false; }
  /// Empty, or a name that it shares with other drivers of the same devices. Of those that find
  /// any, only the one of the highest priority is listed, and KILN_DEVICE chooses it by this name.
  virtual std::string_view hardware() const { return {}; }
  virtual int priority() const { return 0; }

  /// Loads it. A broken driver has no devices, and harms no other.
  const std::vector<device*>& devices();
  /// Loads it. Why it, or some of its devices, cannot be used.
  const std::vector<std::string>& problems();

protected:
  /// Called once. If it throws sycl::exception, that is one more problem.
  virtual void load() = 0;

  /// For `load`: lists what `make` returns, here and in its platform. If `make` throws
  /// sycl::exception, that is a problem of this device alone.
  void add_device(const std::function<device*()>& make);

private:
  std::once_flag loaded_;
  std::vector<device*> devices_;
  std::vector<std::string> problems_;
};

struct backend {
  std::string_view name; ///< KILN_DEVICE=NAME:FAMILY chooses that family of this back end.
  /// The values of KILN_DEVICE that choose among its drivers, whether or not one is installed.
  std::span<const std::string_view> families;
  /// The same drivers at every call. It loads none.
  const std::vector<driver*>& (*drivers)();
};

/// One for each line of backends/registry.def, in the order in which devices are listed.
std::span<const backend* const> registered_backends();

} // namespace kiln::runtime
