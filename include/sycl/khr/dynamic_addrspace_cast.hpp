// sycl_khr_dynamic_addrspace_cast: gives null for a pointer into another address space.
#pragma once

#include <sycl/numeric/multi_ptr.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> dynamic_addrspace_cast(ElementType* pointer) {
  return sycl::address_space_cast<Space, access::decorated::no>(pointer);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress>
dynamic_addrspace_cast(multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return sycl::address_space_cast<Space, DecorateAddress>(pointer.get());
}

} // namespace sycl::khr
