# What the wheel needs: the headers of Python's stable ABI, and the tool that packs it.
name: kiln-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2.12.0
  - wheel=0.45.1
