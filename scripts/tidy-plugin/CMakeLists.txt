# Built only for ./dev lint. clang-tidy supplies the symbols.
add_library(kiln-tidy MODULE EXCLUDE_FROM_ALL skip_system_headers.cpp)
target_include_directories(kiln-tidy SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
