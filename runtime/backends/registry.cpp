// Turns registry.def into the list of back ends.
#include "device/registry.hpp"

#define KILN_BACKEND(name)                                                                         \
  namespace kiln::name {                                                                           \
  extern const runtime::backend backend;                                                           \
  }
#include <registry.def>
#undef KILN_BACKEND

std::span<const kiln::runtime::backend* const> kiln::runtime::registered_backends() {
#define KILN_BACKEND(name) &kiln::name::backend,
  static constexpr std::array all{
#include <registry.def>
  };
  return all;
}
