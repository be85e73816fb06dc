# What the Python package, the examples, the tests and the linters need beyond the toolchain. The build creates it on demand.
name: kiln-extras
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy=2.4.6
  - mypy=2.3.0
  - ruff=0.16.9
  - lit=22.1.1
  - openmpi=5.0.11
  - nanobind=2.12.0
