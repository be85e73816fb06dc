// sycl_khr_static_addrspace_cast: names a pointer's address space, without a check.
#pragma once

#include <sycl/numeric/multi_ptr.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> static_addrspace_cast(ElementType* pointer) {
  return multi_ptr<ElementType, Space, access::decorated::no>(pointer);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress>
static_addrspace_cast(multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer.get());
}

} // namespace sycl::khr
