// The stages that every target shares, in the order in which they run.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Reads the job's units into one module, binds calls to definitions, fills in specialization
/// constants, and adds `kiln_kernel(ptr closure)`, which calls the entry.
llvm::Error link_units(compilation& work);

/// Defines the few functions of <cstring> and <cstdlib> that the standard library's templates call.
llvm::Error define_c_library(compilation& work);

/// Folds what is known about the device, and inlines everything into the kernel. The functions stay
/// in the module until `validate` has had them for its call chains.
llvm::Error inline_calls(compilation& work);

/// Turns assertions, aborts and throws into calls to `kiln.fail`, and their text into sites.
llvm::Error mark_failures(compilation& work);

/// Replaces each load from a specialization constant at a fixed offset, and says if there was one.
bool read_specialization_constants(compilation& work);

/// Turns each load from the closure at a fixed offset into a constant or a parameter.
llvm::Error open_closure(compilation& work);

/// Under KILN_CHECK=bounds, fails before an access outside its allocation.
llvm::Error check_bounds(compilation& work);

/// Replaces questions about the launch with constants, parameters and the three kinds of id.
llvm::Error lower_geometry(compilation& work);

/// Drops the unroll pragmas that would make the kernel too large to compile.
llvm::Error limit_unroll_hints(compilation& work);

/// Optimises, without the transformations that would hinder a vectoriser or suit only one target.
llvm::Error simplify(compilation& work);

/// Opens the closure again where unrolling has fixed more offsets, and folds the specialised
/// floating-point values, which `simplify` has not seen.
llvm::Error reopen_closure(compilation& work);

/// Turns printf, puts and putchar into stores to the launch's print log.
llvm::Error lower_printing(compilation& work);

/// Refuses what cannot run on the device, and deletes everything but the kernel.
llvm::Error validate(compilation& work);

/// Folds the arguments that the runtime has observed. Every choice about rounding has been made by
/// now, so knowing a value changes no result.
llvm::Error fold_observed(compilation& work);

/// Tells the optimiser which accesses cannot overlap, and how pointers are aligned.
llvm::Error apply_pointer_facts(compilation& work);

/// Turns `kiln.fail` into stores to the failure record and a return, and drops dead sites.
llvm::Error lower_failures(compilation& work);

/// Drops unused parameters and declarations, and decides how the rest of the closure travels.
llvm::Error finish_signature(compilation& work);

/// Sets the artifact's `private_bytes`, `item_steps` and `followed_pointers`.
llvm::Error measure(compilation& work);

} // namespace kiln::jit
