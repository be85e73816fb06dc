// Finds the library functions that native kernels call.
#pragma once

namespace kiln::host {

/// Looks in the compiler's support routines, libm, libc and SLEEF, which is opened on first use.
/// Never null: throws sycl::exception if there is no such symbol.
void* find_library_symbol(const char* name);

} // namespace kiln::host
