"""Energies and forces of a formula or of C++ text, for NumPy arrays, on any device.

>>> pair_forces("k*r^2", [[0, 0, 0], [2, 0, 0]], cutoff=5, parameters={"k": 0.5}).energy
2.0

The environment variable KILN_DEVICE chooses the device.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from custom_force_cells import Reals, check_cutoff, edges_of, shortest_edges, sort_into_cells
from numpy.typing import ArrayLike, NDArray

import kiln

__all__ = ["Result", "Source", "external_forces", "pair_forces"]

_GROUP = 64

# Both kernels call `energy`, and give each particle its force and its share of the energy.
_EXTERNAL = """
KILN_KERNEL void run(double* results, int count, const double* positions, const double* p,
                     const double* rows) {
  const std::size_t i = sycl::khr::this_nd_item<1>().get_global_id(0);
  if (i >= count) return;
  double gradient[3] = {};
  results[4 * i + 3] = energy(positions + 3 * i, p, rows, i, i, gradient);
  for (int d = 0; d < 3; ++d) results[4 * i + d] = -gradient[d];
}"""

# A cell that is met twice is met as two images, and at most one is nearer than half the box.
_PAIR = """
KILN_KERNEL void run(double* results, int count, const double* positions, const double* p,
                     const double* rows, double cutoff, const double* edges, const int* shape,
                     const int* order, const int* starts, const int* homes) {
  const std::size_t place = sycl::khr::this_nd_item<1>().get_global_id(0);
  if (place >= count) return;
  const std::size_t i = order[place];
  double sums[4] = {};
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    double shift[3] = {};
    int cell = 0;
    bool is_there = true;
    for (int axis = 0, steps = neighbour; axis < 3; ++axis, steps /= 3) {
      const double* edge = edges + 3 * axis;
      const int next = homes[3 * i + axis] + steps % 3 - 1;
      const int image = (next >= shape[axis]) - (next < 0);
      is_there &= image == 0 || edge[0] != 0 || edge[1] != 0 || edge[2] != 0;
      cell = cell * shape[axis] + next - image * shape[axis];
      for (int d = 0; d < 3; ++d) shift[d] += image * edge[d];
    }
    for (int other = starts[cell]; is_there && other < starts[cell + 1]; ++other) {
      const std::size_t j = order[other];
      double to[3], slope = 0;
      for (int d = 0; d < 3; ++d) to[d] = (positions[3 * j + d] - positions[3 * i + d]) + shift[d];
      const double r = sycl::sqrt(to[0] * to[0] + to[1] * to[1] + to[2] * to[2]);
      if (r < cutoff && j != i) {
        sums[3] += energy(&r, p, rows, sycl::min(i, j), sycl::max(i, j), &slope) / 2;
        for (int d = 0; d < 3; ++d) sums[d] += slope == 0 ? 0 : slope / r * to[d];
      }
    }
  }
  for (int d = 0; d < 4; ++d) results[4 * i + d] = sums[d];
}"""

_DECLARATION = """
double energy(const double* at, const double* p, const double* rows, std::size_t first,
              std::size_t second, double* gradient)"""
_ENERGY = _DECLARATION + " { %s }"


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
    edges = edges_of(box)
    check_cutoff(edges, cutoff)
    job = _Job(energy, positions, edges, parameters or {}, per_particle or {}, ["r"])
    if len(job.points) == 0:
        return job.run(job.points)
    cells = sort_into_cells(job.points, edges, cutoff)
    grid = cells.edges, cells.shape, cells.order, cells.starts, cells.homes
    return job.run(cells.positions, float(cutoff), *grid)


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
    job = _Job(energy, positions, edges_of(box), parameters or {}, per_particle or {}, list("xyz"))
    return job.run(job.points)


class _Job:
    """The checked input, and the kernel for it."""

    def __init__(
        self,
        energy: str | Source,
        positions: ArrayLike,
        edges: Reals,
        parameters: Mapping[str, float],
        per_particle: Mapping[str, ArrayLike],
        coordinates: list[str],
    ) -> None:
        self.points = np.ascontiguousarray(positions, dtype=np.float64)
        if self.points.shape[1:] != (3,):
            raise ValueError(f"positions must have shape (n, 3), not {self.points.shape}")
        if not np.isfinite(self.points).all():
            raise ValueError("a particle's position is not finite")
        self.values = np.array([*parameters.values(), 0], dtype=np.float64)
        self.rows = _rows(per_particle, len(self.points))
        is_pair = coordinates == ["r"]
        if not isinstance(energy, Source):
            text = _formula_text(energy, edges, coordinates, parameters, list(per_particle))
        elif per_particle:
            raise ValueError("per_particle goes with a formula, not with C++ source")
        else:
            call = (
                "pair_energy(*at, p, *gradient)" if is_pair else "external_energy(at, p, gradient)"
            )
            text = energy.text + _ENERGY % f"return {call};"
        if "\0" in text:
            raise ValueError("the text holds a NUL character")
        # Apart, so that the user's macros do not reach the kernel.
        driver = kiln.Source(f"{_DECLARATION};{_PAIR if is_pair else _EXTERNAL}", name="forces.cpp")
        self.kernel = driver.kernel("run", kiln.Source(text, name="potential.cpp"))

    def run(self, positions: Reals, *grid: object) -> Result:
        count = len(positions)
        results = np.empty((count, 4))
        queue = kiln.Queue()  # Of its own, so that another thread's wait cannot take its failure.
        if count != 0:
            size = -(-count // _GROUP) * _GROUP
            inputs = positions, self.values, self.rows
            self.kernel(size, _GROUP, results, count, *inputs, *grid, queue=queue)
        for index in np.flatnonzero(~np.isfinite(results).all(axis=1))[:1]:
            part = "force on" if np.isfinite(results[index, 3]) else "energy of"
            raise ValueError(
                f"the {part} particle {index + 1} is not finite: look for overlapping particles, "
                "a division by zero, an overflow, or a function outside its domain"
            )
        total = results[:, 3].sum(dtype=np.longdouble)
        if abs(total) > np.finfo(np.float64).max:
            raise ValueError("the total energy is not finite: it overflows double precision")
        return Result(float(total), results[:, :3].copy(), queue.device.name)


def _rows(per_particle: Mapping[str, ArrayLike], count: int) -> Reals:
    """With a spare column, so that there is always something to point to."""
    rows = np.zeros((count, len(per_particle) + 1))
    for index, (name, values) in enumerate(per_particle.items()):
        given = np.asarray(values, dtype=np.float64)
        if given.shape != (count,) or not np.isfinite(given).all():
            raise ValueError(f"per_particle[{name!r}] must be {count} finite numbers")
        rows[:, index] = given
    return rows


def _formula_text(
    energy: str,
    edges: Reals,
    coordinates: list[str],
    parameters: Mapping[str, float],
    columns: list[str],
) -> str:
    ends = {"1": "first", "2": "second"} if coordinates == ["r"] else {"": "first"}
    inputs = {
        name + end: f"rows[{particle} * {len(columns) + 1} + {index}]"
        for index, name in enumerate(columns)
        for end, particle in ends.items()
    }
    for index, (name, value) in enumerate(parameters.items()):
        if not re.fullmatch(r"[^\W\d]\w*", name) or name in coordinates:
            raise ValueError(f"parameter {name!r} is not a name, or is a coordinate's")
        if not np.isfinite(value):
            raise ValueError(f"parameter {name!r} is not finite")
        inputs[name] = f"p[{index}]"
    inputs |= {name: f"at[{index}]" for index, name in enumerate(coordinates)}
    if np.triu(edges, 1).any():  # periodicdistance finds the nearest image only in short edges.
        edges = np.array(sorted(shortest_edges(edges), key=lambda edge: edge @ edge))
    try:
        formula = kiln.Formula(energy, edges)
        used = [name for name in inputs if name in coordinates or name in formula.names]
        text = formula.text("formula", used, coordinates)
    except kiln.BuildError as error:
        raise ValueError(str(error)) from None
    fetched = ", ".join(inputs[name] for name in used)
    return text + _ENERGY % f"const double in[] = {{{fetched}}}; return formula(in, gradient);"
