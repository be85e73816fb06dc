// Loads a library so that the program's static destructors can still use it.
//
// Static objects are destroyed in the reverse order of their construction. LLVM and the drivers are
// loaded late, so theirs would go before the program's, and a kernel that one of those launches
// could not be compiled. So the calls with which they register destructors come here, and the
// destructors run when libkiln itself is finalised, after everything that depends on it.
#pragma once

#include <string>

namespace kiln {

/// `dlopen` with RTLD_NODELETE. It changes nothing for the libraries that were already loaded.
void* open_with_late_destructors(const std::string& path, int flags);

/// Whether the library that holds `address` was loaded that way.
bool has_late_destructors(const void* address);

} // namespace kiln
