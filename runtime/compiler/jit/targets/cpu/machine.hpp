// The processor that a kernel is compiled for, and the generation of its machine code.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit::cpu {

/// What the vectoriser needs to know about the processor.
struct vector_unit {
  unsigned bytes = 16;
  unsigned registers = 16;
  /// The smallest element that loads and stores can mask, in bytes.
  unsigned masked_element_bytes = UINT32_MAX;
  bool has_mask_registers = false;
  /// Whether a gather instruction beats separate loads.
  bool has_fast_gather = false;
  /// The same for 32-bit elements and indices under a mask, where separate loads cost more.
  bool has_fast_masked_gather = false;
  /// Whether an instruction moves lanes of 32 bits by indices in a register.
  bool has_permutation = false;
  /// Whether arithmetic on doubles is the best way to convert 64-bit integers.
  bool converts_through_doubles = false;
  /// Whether the code can call SLEEF.
  bool has_vector_maths = false;
};

/// Sets `work.machine`, and the module's triple and data layout.
llvm::Error select_machine(compilation& work);

vector_unit vector_unit_of(const compilation& work);

/// Gives a function the attributes that select the processor and its full vector width.
void set_target_attributes(const compilation& work, llvm::Function& function);

/// Sets `artifact.code` to an ELF object. To save registers, LLVM's scheduler finishes one
/// register's chain of instructions before the next, unless the code `keeps_order`.
llvm::Error emit_object(compilation& work, bool keeps_order);

} // namespace kiln::jit::cpu
