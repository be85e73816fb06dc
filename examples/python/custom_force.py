"""Energies and forces of a formula or of C++ text, for NumPy arrays, on any device.

>>> pair_forces("k*r^2", [[0, 0, 0], [2, 0, 0]], cutoff=5, parameters={"k": 0.5}).energy
2.0

The environment variable KILN_DEVICE chooses the device.
"""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Result", "Source", "external_forces", "pair_forces"]


@dataclass(frozen=True)
class Source:
    """C++ in place of a formula. It defines one of these, and sets the derivatives itself.

        double pair_energy(double r, const double* p, double& slope);
        double external_energy(const double* position, const double* p, double* gradient);

    `p` holds the parameters' values, in the order of their mapping.
    """

    text: str


@dataclass(frozen=True)
class Result:
    """The total energy, the force on each particle, and the device that computed them."""

    energy: float
    forces: NDArray[np.float64]
    device: str


def pair_forces(
    energy: str | Source,
    positions: ArrayLike,
    *,
    cutoff: float,
    box: ArrayLike = 0.0,
    parameters: Mapping[str, float] | None = None,
) -> Result:
    """Sum `energy`, a formula in r, over the pairs nearer than `cutoff`.

    `box` is one periodic length or three; 0 leaves an axis open. Bad input raises ValueError.
    C++ that does not compile, or a failure of the device, raises RuntimeError.
    """
    lengths = np.asarray(box, dtype=np.float64)
    if lengths.shape not in {(), (3,)}:
        raise ValueError(f"box must be one length or three, not of shape {lengths.shape}")
    request = _Request(is_pair=True, cutoff=cutoff, box=tuple(np.broadcast_to(lengths, 3)))
    return _compute(request, energy, positions, parameters or {})


def external_forces(
    energy: str | Source,
    positions: ArrayLike,
    *,
    parameters: Mapping[str, float] | None = None,
) -> Result:
    """Sum `energy`, a formula in x, y and z, over the particles. Raises as `pair_forces` does."""
    return _compute(_Request(is_pair=False), energy, positions, parameters or {})


class _Request(ctypes.Structure):
    """Mirrors `request` in binding.cpp."""

    _fields_ = (
        ("text", ctypes.c_char_p),
        ("is_pair", ctypes.c_bool),
        ("is_source", ctypes.c_bool),
        ("parameter_count", ctypes.c_size_t),
        ("parameter_names", ctypes.POINTER(ctypes.c_char_p)),
        ("parameter_values", ctypes.POINTER(ctypes.c_double)),
        ("particle_count", ctypes.c_size_t),
        ("positions", ctypes.c_void_p),
        ("box", ctypes.c_double * 3),
        ("cutoff", ctypes.c_double),
    )


_OK, _BAD_INPUT = 0, 1
_library = ctypes.CDLL(str(Path(__file__).with_name("libcustom_force_python.so")))


def _c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character")
    return text.encode()


def _compute(
    request: _Request, energy: str | Source, positions: ArrayLike, parameters: Mapping[str, float]
) -> Result:
    points = np.ascontiguousarray(positions, dtype=np.float64)
    if points.shape[1:] != (3,):
        raise ValueError(f"positions must have shape (n, 3), not {points.shape}")
    count = len(parameters)
    request.is_source = isinstance(energy, Source)
    request.text = _c_string(energy.text if isinstance(energy, Source) else energy)
    request.parameter_count = count
    request.parameter_names = (ctypes.c_char_p * count)(*map(_c_string, parameters))
    request.parameter_values = (ctypes.c_double * count)(*parameters.values())
    request.particle_count = len(points)
    request.positions = points.ctypes.data

    total = ctypes.c_double()
    forces = np.empty_like(points)
    message = ctypes.c_char_p()
    status = _library.custom_force_compute(
        ctypes.byref(request), ctypes.byref(total), forces.ctypes, ctypes.byref(message)
    )
    text = (message.value or b"").decode(errors="replace")
    if status != _OK:
        raise (ValueError if status == _BAD_INPUT else RuntimeError)(text)
    return Result(total.value, forces, text)
