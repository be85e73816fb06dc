# The conda package. Its environment is also its toolchain, so kiln++ runs the Clang beside it.
package:
  name: kiln
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    - scripts/keep-notices.sh "$PREFIX"
    - >-
      cmake -S . -B build-package -G Ninja -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++"
      -DCMAKE_LINKER_TYPE=LLD -DKILN_BUILD_TESTS=OFF -DKILN_BUILD_EXAMPLES=OFF
    - cmake --build build-package --target kiln_shipping -j "$CPU_COUNT"
    - cmake --install build-package
    - rm -r "$PREFIX/share/notices"
    # A precompiled header depends on the headers of the machine, so each installation writes its own.
    - rm "$PREFIX"/lib/kiln/*_prelude.pch
    - echo 'mkdir -p "$PREFIX/lib/kiln" && "$PREFIX/bin/kiln" prelude' >"$PREFIX/bin/.kiln-post-link.sh"
    - echo 'rm -f "$PREFIX"/lib/kiln/*_prelude.pch' >"$PREFIX/bin/.kiln-pre-unlink.sh"

requirements:
  build:
    - cmake >=3.29
    - ninja
  host:
    - clangdev 19.1.7.*
    - clangxx 19.1.7.*
    - llvmdev 19.1.7.*
    - lld 19.1.7.*
    - compiler-rt 19.1.7.*
    - llvm-spirv-19
    - ocl-icd
    - opencl-headers
    - tbb-devel 2022.*
    - sleef 3.9.*
    - xxhash 0.8.*
    - cuda-nvvm-tools 12.*
    - libstdcxx-devel_linux-64 14.4.0.*
    - libgcc-devel_linux-64 14.4.0.*
    - sysroot_linux-64 2.28.*
    - zlib
    - zstd
    - libxml2-devel
  run:
    - clangxx 19.1.7.*
    - libclang-cpp19.1 19.1.7.*
    - libllvm19 19.1.7.*
    - lld 19.1.7.*
    - compiler-rt 19.1.7.*
    - llvm-spirv-19
    - llvm-tools 19.1.7.*
    - patchelf
    - ocl-icd
    - opencl-headers
    - sleef 3.9.*
    - cuda-nvvm-tools 12.*
    - libstdcxx-devel_linux-64 14.4.0.*
    - libgcc-devel_linux-64 14.4.0.*
    - sysroot_linux-64 2.28.*

tests:
  - files:
      source:
        - examples/custom_force/
    script:
      - kiln doctor
      - kiln++ -std=c++20 -O1 examples/custom_force/*.cpp examples/custom_force/*/*.cpp -o custom_force
      - ./custom_force

about:
  summary: A SYCL 2020 implementation that links run-time code into single-source kernels
  license: Apache-2.0 WITH LLVM-exception
  license_file: LICENSE
