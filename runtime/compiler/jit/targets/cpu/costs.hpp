// The numbers from which the vectoriser estimates whether vectors pay, and how many.
//
// Costs are in simple instructions. Each is an estimate from what its comment counts, and none has
// been measured alone: `./dev bench cpu` is the check on a change.
#pragma once

#include <cstddef>

namespace kiln::jit::cpu::cost {

// One instruction, scalar or for each register.

/// A polynomial and its argument's reduction.
inline constexpr double math_call = 40;
/// The latency of a division or a square root, which are hardly pipelined.
inline constexpr double division = 12;
/// A multiplication, shifts and a correction.
inline constexpr double division_by_constant = 5;
/// Without AVX-512, three multiplications of halves and their sum.
inline constexpr double wide_multiplication = 4;
/// To move an operand out of a vector and the result back, where an operation has no vector form.
inline constexpr double lane_round_trip = 2;

// A core, as Zen 3 and Skylake are. These are in cycles.

/// Of floating-point arithmetic, and of an integer product.
inline constexpr double arithmetic_latency = 4;
/// The vector instructions that start in one cycle, and those among which it can choose.
inline constexpr double vector_pipes = 3;
inline constexpr std::size_t window = 48;

// Control flow.

/// Trip counts are rarely known. At this many, an inner loop outweighs the code around it.
inline constexpr double loop_trips = 16;
/// Two masks, a test for an empty one and a blend.
inline constexpr double divergent_branch = 4;
/// Scalar code mispredicts some of the same branches: one in five, at fifteen cycles.
inline constexpr double misprediction = 3;
/// Lanes wait for the slowest, which for evenly spread trip counts takes twice the mean.
inline constexpr double divergent_loop_factor = 2;

// What scalar code waits for, while lanes wait together.

/// One item's chain of floating-point operations leaves most of a core idle for each one's latency.
inline constexpr double carried_real = 6;
/// A load whose address comes from the last one, as in a search: a miss in the first cache.
inline constexpr double dependent_load = 30;
/// LLVM's loop vectoriser gains one lane for this many bytes of a register, as it would on doubles.
inline constexpr double loop_vectorizer_lane_bytes = 8;

// Memory, for each lane.

/// A scalar access, and its share of the shuffles that build or take apart a vector.
inline constexpr double scattered_access = 1.5;
/// To move an address out of a vector, unless it is a constant distance from the first.
inline constexpr double address_extraction = 1.5;
/// To test a lane's bit, or to give an inactive lane an address that it may read.
inline constexpr double masked_lane = 0.5;
/// A member's share of one wide access and of the transposition.
inline constexpr double grouped_access = 0.8;
/// The members that share an address, as the coordinates of a point do.
inline constexpr double usual_group_size = 3;
/// An atomic or a copy on a varying address: two operands moved out, and the operation.
inline constexpr double replicated_write = 3;

// Memory, for each register.

/// Without mask registers, some processors run a masked store as microcode.
inline constexpr double slow_masked_store = 16;
/// The longest stride, in elements, for which loading the gaps too is cheaper than a gather.
inline constexpr int longest_spanned_stride = 4;
/// At that stride, four loads and two shuffles.
inline constexpr double spanned_load = 6;

} // namespace kiln::jit::cpu::cost
