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
    per_particle: Mapping[str, ArrayLike] | None = None,
) -> Result:
    """Sum `energy`, a formula in r, over the pairs nearer than `cutoff`.

    `box` is one periodic length, three, or a matrix whose rows are the edges; 0 leaves an axis
    open. A formula reads the array `per_particle["q"]` as q1 and q2. Bad input raises ValueError.
    C++ that does not compile, or a failure of the device, raises RuntimeError.
    """
    request = _Request(is_pair=True, cutoff=cutoff, box=_edges(box))
    return _compute(request, energy, positions, parameters or {}, per_particle or {})


def external_forces(
    energy: str | Source,
    positions: ArrayLike,
    *,
    box: ArrayLike = 0.0,
    parameters: Mapping[str, float] | None = None,
    per_particle: Mapping[str, ArrayLike] | None = None,
) -> Result:
    """Sum `energy`, a formula in x, y and z, over the particles.

    It reads `per_particle["q"]` as q, and `box` in periodicdistance. Raises as `pair_forces` does.
    """
    request = _Request(is_pair=False, box=_edges(box))
    return _compute(request, energy, positions, parameters or {}, per_particle or {})


class _Request(ctypes.Structure):
    """Mirrors `request` in binding.cpp."""

    _fields_ = (
        ("text", ctypes.c_char_p),
        ("is_pair", ctypes.c_bool),
        ("is_source", ctypes.c_bool),
        ("parameter_count", ctypes.c_size_t),
        ("parameter_names", ctypes.POINTER(ctypes.c_char_p)),
        ("parameter_values", ctypes.POINTER(ctypes.c_double)),
        ("column_count", ctypes.c_size_t),
        ("column_names", ctypes.POINTER(ctypes.c_char_p)),
        ("column_values", ctypes.c_void_p),
        ("particle_count", ctypes.c_size_t),
        ("positions", ctypes.c_void_p),
        ("box", ctypes.c_double * 9),
        ("cutoff", ctypes.c_double),
    )


_OK, _BAD_INPUT = 0, 1
_library = ctypes.CDLL(str(Path(__file__).with_name("libcustom_force_python.so")))


def _c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character")
    return text.encode()


def _edges(box: ArrayLike) -> tuple[float, ...]:
    edges = np.asarray(box, dtype=np.float64)
    if edges.shape in {(), (3,)}:
        if not np.all(np.isfinite(edges) & (edges >= 0)):
            raise ValueError(f"a box length must be a positive number, not {edges}")
        edges = np.diag(np.broadcast_to(edges, 3))
    elif edges.shape != (3, 3):
        raise ValueError(f"box must be one length, three or 3 by 3, not of shape {edges.shape}")
    return tuple(edges.flat)


def _columns(per_particle: Mapping[str, ArrayLike], count: int) -> NDArray[np.float64]:
    columns = np.empty((len(per_particle), count))
    for column, (name, values) in zip(columns, per_particle.items(), strict=True):
        given = np.asarray(values, dtype=np.float64)
        if given.shape != (count,) or not np.isfinite(given).all():
            raise ValueError(f"per_particle[{name!r}] must be {count} finite numbers")
        column[:] = given
    return columns


def _compute(
    request: _Request,
    energy: str | Source,
    positions: ArrayLike,
    parameters: Mapping[str, float],
    per_particle: Mapping[str, ArrayLike],
) -> Result:
    points = np.ascontiguousarray(positions, dtype=np.float64)
    if points.shape[1:] != (3,):
        raise ValueError(f"positions must have shape (n, 3), not {points.shape}")
    if per_particle and isinstance(energy, Source):
        raise ValueError("per_particle goes with a formula, not with C++ source")
    columns = _columns(per_particle, len(points))
    request.column_count = len(columns)
    request.column_names = (ctypes.c_char_p * len(columns))(*map(_c_string, per_particle))
    request.column_values = columns.ctypes.data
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
