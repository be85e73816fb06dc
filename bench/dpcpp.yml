# The peer that ./dev bench installs on demand, apart from Kiln's toolchain.
name: kiln-dpcpp
channels:
  - conda-forge
  - nodefaults
dependencies:
  - dpcpp_linux-64=2025.3.2
  - gxx_linux-64=14
