// Works out, from records alone, which units a launch links. No LLVM is needed for a cache key.
#pragma once

#include "program/unit.hpp"

namespace kiln::program {

/// Sets `work.units` and `work.aliases`. Throws sycl::exception (errc::build) if two codelets
/// define one function, or a definition's signature, or the layout of a type in it, is not the
/// caller's. A function that nothing defines is left to the JIT, since specialisation may remove
/// the call. Returns those whose needs the device must meet: the program's own functions, and the
/// codelets that have `device_has`.
std::vector<const format::record*> plan_link(const unit& kernel, const code_request& request,
                                             job& work);

} // namespace kiln::program
