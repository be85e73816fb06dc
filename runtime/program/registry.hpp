// The kernels and device functions of every loaded binary.
#pragma once

#include "program/jit_kernel.hpp"

namespace kiln::program {

// What these return lives until its binary is unloaded, unless someone shares it. A record is read
// when it is first needed, and errc::build is thrown if it cannot be.

jit_kernel& kernel_of(const abi::unit& embedded);

/// Translation units that instantiate the same kernel each have a copy. These give the first that
/// was loaded: for one name, or null; and for every name, in the order of loading.
jit_kernel* find_kernel(const void* name_tag);
std::vector<jit_kernel*> named_kernels();

const function_scope& loaded_functions();

} // namespace kiln::program
