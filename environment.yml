# The toolchain that ./dev creates. PoCL loads the same libLLVM as Kiln and the SPIR-V translator
# must match it, so the three move together.
# libdevice comes from CUDA 12: the packages of CUDA 13 do not install beside an older driver.
name: kiln
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=19.1.7
  - clangxx=19.1.7
  - clang-tools=19.1.7
  - llvmdev=19.1.7
  - lld=19.1.7
  - compiler-rt=19.1.7
  - llvm-spirv-19=19.1.13
  - spirv-tools=2024.3
  - pocl-cpu=7.1
  - ocl-icd=2.3.4
  - opencl-headers=2025.06.13
  - cuda-nvvm-tools=12.9.86
  - tbb-devel=2022.3.0
  - sleef=3.9.0
  - xxhash=0.8.3
  - libboost-devel=1.91.0
  - libstdcxx-devel_linux-64=14.4.0
  - libgcc-devel_linux-64=14.4.0
  - sysroot_linux-64=2.28
  - zlib=1.3.2
  - zstd=1.5.7
  - libxml2-devel=2.15.4
  - patchelf=0.19.2
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - shellcheck=0.11.0
