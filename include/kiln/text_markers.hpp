// How a text tells the run-time compiler about its kernels and its local memory.
#pragma once

/// Marks a `void` function as a kernel, which `codelet::kernel` finds by its name.
#define KILN_KERNEL __attribute__((annotate("kiln.kernel"), used))

/// Marks a variable that the work-items of a group share. It starts with no value.
#define KILN_LOCAL __attribute__((kiln_local))
