// The names that parts of SYCL 2020 had while they were extensions of DPC++.
#pragma once

#include <sycl/work/atomic_fence.hpp>
#include <sycl/work/atomic_ref.hpp>
#include <sycl/work/reduction.hpp>
#include <sycl/work/sub_group.hpp>

namespace sycl::ext::oneapi {

// NOLINTBEGIN(misc-unused-using-decls): programs use them.
using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::logical_and, sycl::logical_or,
    sycl::maximum, sycl::minimum, sycl::multiplies, sycl::plus;

using sycl::has_known_identity, sycl::has_known_identity_v, sycl::known_identity,
    sycl::known_identity_v, sycl::reduction, sycl::sub_group;

using sycl::atomic_fence, sycl::atomic_ref, sycl::memory_order, sycl::memory_order_acq_rel,
    sycl::memory_order_acquire, sycl::memory_order_relaxed, sycl::memory_order_release,
    sycl::memory_order_seq_cst, sycl::memory_scope, sycl::memory_scope_device,
    sycl::memory_scope_sub_group, sycl::memory_scope_system, sycl::memory_scope_work_group,
    sycl::memory_scope_work_item;
// NOLINTEND(misc-unused-using-decls)

} // namespace sycl::ext::oneapi
