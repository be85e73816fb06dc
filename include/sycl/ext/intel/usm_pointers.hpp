// sycl_ext_intel_usm_address_spaces: pointers whose types say device or host memory.
#pragma once

#include <sycl/numeric/multi_ptr.hpp>

namespace sycl::ext::intel {

#define KILN_POINTER_ALIASES(space)                                                                \
  template <typename ElementType, access::decorated IsDecorated = access::decorated::legacy>       \
  using space##_ptr =                                                                              \
      multi_ptr<ElementType, addrspace::ext_intel_global_##space##_space, IsDecorated>;            \
  template <typename ElementType>                                                                  \
  using raw_##space##_ptr = space##_ptr<ElementType, access::decorated::no>;                       \
  template <typename ElementType>                                                                  \
  using decorated_##space##_ptr = space##_ptr<ElementType, access::decorated::yes>;
KILN_POINTER_ALIASES(device)
KILN_POINTER_ALIASES(host)
#undef KILN_POINTER_ALIASES

} // namespace sycl::ext::intel
