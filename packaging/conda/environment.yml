# The tool that builds the package.
name: kiln-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63.0
