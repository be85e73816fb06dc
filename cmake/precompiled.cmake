# The precompiled headers of Kiln's own build. Without them most of a file's time goes on headers.

# CMake's own prologue would hide the warnings of Kiln's headers. This one keeps ccache from giving
# one checkout the result of another, whose paths it holds.
set(CMAKE_PCH_PROLOGUE "// ${PROJECT_BINARY_DIR}")

# <chrono> would make every file instantiate parts of <format>.
set(KILN_HEADERS_standard
    algorithm array atomic bit cerrno cmath condition_variable cstdio cstring deque filesystem
    fstream functional map memory mutex optional ranges set span sstream string thread unordered_map
    variant vector)
set(KILN_HEADERS_device ${KILN_HEADERS_standard} base/error.hpp device/device.hpp
    program/jit_kernel.hpp)
set(KILN_HEADERS_api ${KILN_HEADERS_device} api/buffer_state.hpp api/group_state.hpp)

set(KILN_HEADERS_ir
    ${KILN_HEADERS_standard} base/text.hpp llvm/ADT/MapVector.h llvm/ADT/SetVector.h
    llvm/ADT/StringExtras.h llvm/IR/DIBuilder.h llvm/IR/DebugInfo.h llvm/IR/IRBuilder.h
    llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h llvm/Support/Error.h
    llvm/Transforms/Utils/Cloning.h)
set(KILN_HEADERS_jit
    ${KILN_HEADERS_ir} jit/kernel_ir.hpp jit/loop_analyses.hpp llvm/ADT/PostOrderIterator.h
    llvm/Analysis/TargetTransformInfo.h llvm/Analysis/ValueTracking.h llvm/Analysis/VectorUtils.h
    llvm/IR/PatternMatch.h llvm/Transforms/Utils/BasicBlockUtils.h llvm/Transforms/Utils/Local.h
    llvm/Transforms/Utils/LoopUtils.h)
set(KILN_HEADERS_clang
    ${KILN_HEADERS_ir} clang/AST/ASTContext.h clang/AST/Attr.h clang/AST/DeclTemplate.h
    clang/Frontend/CompilerInstance.h clang/Lex/Preprocessor.h clang/Sema/Sema.h
    outline/unit_writer.hpp)

# kiln_precompile(TARGET KIND [ALONE]): the first target of a kind precompiles its headers, and the
# later ones share that, unless they have flags of their own. Each must use the layers of its kind.
function(kiln_precompile target kind)
  get_property(owner GLOBAL PROPERTY kiln_precompiler_${kind})
  if(owner AND NOT ARGN STREQUAL ALONE)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  else()
    list(TRANSFORM KILN_HEADERS_${kind} REPLACE ".+" "<\\0>" OUTPUT_VARIABLE headers)
    target_precompile_headers(${target} PRIVATE ${headers})
  endif()
  if(NOT owner)
    set_property(GLOBAL PROPERTY kiln_precompiler_${kind} ${target})
  endif()
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp") # For ccache.
endfunction()
