// The library's name for the types that it shares with compiled programs.
//
// Public headers cannot open a namespace `kiln`: programs use that name for sycl::ext::kiln.
#pragma once

#include <kiln/abi/image.hpp>

namespace kiln {
namespace abi = ::kiln_abi;
}
