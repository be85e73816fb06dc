"""Runs kernels from C++ or CUDA text on the CPU and on GPUs.

The environment variable KILN_DEVICE chooses the default device.
"""

from pathlib import Path

# A wheel has the extension module among the libraries that it loads.
__path__.append(str(Path(__file__).parent / "_runtime" / "lib"))

from ._array import Array
from ._core import (
    BuildError,
    Device,
    Error,
    Graph,
    KernelError,
    Queue,
    default_queue,
    devices,
    specialized,
)
from ._formula import Formula, Spline
from ._source import Kernel, Parameter, Source

__all__ = [
    "Array",
    "BuildError",
    "Device",
    "Error",
    "Formula",
    "Graph",
    "Kernel",
    "KernelError",
    "Parameter",
    "Queue",
    "Source",
    "Spline",
    "default_queue",
    "devices",
    "specialized",
]
