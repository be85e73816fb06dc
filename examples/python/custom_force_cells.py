"""Sorts particles into cells that are at least as wide as a cutoff, in a box of any shape."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Cells:
    """Cells are numbered with the last axis varying fastest."""

    edges: Reals
    shape: NDArray[np.int32]
    order: NDArray[np.int32]
    """The particles' indices, cell by cell."""
    starts: NDArray[np.int32]
    """Where each cell begins in `order`, and where the last ends."""
    homes: NDArray[np.int32]
    """Each particle's cell, along each axis."""
    positions: Reals
    """Moved into one period of the box."""


def edges_of(box: ArrayLike) -> Reals:
    """Turn one length, three or a matrix into three edges. One of zeros leaves its axis open."""
    edges = np.array(box, dtype=np.float64)
    if edges.shape in {(), (3,)}:
        if not np.all(np.isfinite(edges) & (edges >= 0)):
            raise ValueError(f"a box length must be a positive number, not {edges}")
        return np.diag(np.broadcast_to(edges, 3))
    if edges.shape != (3, 3):
        raise ValueError(f"box must be one length, three or 3 by 3, not of shape {edges.shape}")
    closed = edges[edges.any(axis=1)]
    directions = closed / np.linalg.norm(closed, axis=1, keepdims=True)
    if not np.isfinite(edges).all() or np.linalg.det(directions @ directions.T) < 1e-14:
        raise ValueError("the box's edges must be finite, and must not lie in a plane or a line")
    return edges


def shortest_edges(edges: Reals) -> Reals:
    """Give the same lattice in edges of which no sum is shorter than the shortest."""
    edges = edges.copy()
    has_changed = True
    while has_changed:
        has_changed = False
        for axis, (first, second) in product(range(3), [(1, 0), (0, 1), (1, 1), (1, -1)]):
            step = first * edges[axis - 1] + second * edges[axis - 2]
            if step.any():
                trial = edges[axis] - np.rint(edges[axis] @ step / (step @ step)) * step
                if trial @ trial < (1 - 1e-12) * (edges[axis] @ edges[axis]):
                    edges[axis], has_changed = trial, True
    return edges


def sort_into_cells(positions: Reals, box: Reals, cutoff: float) -> Cells:
    """There must be at least one particle."""
    edges = shortest_edges(box)
    is_periodic = edges.any(axis=1)
    # An open axis is measured along a unit vector that is perpendicular to the others.
    axes = edges.copy()
    axes[~is_periodic] = np.linalg.svd(edges)[2][np.count_nonzero(is_periodic) :]
    inverse = np.linalg.inv(axes)
    places = positions @ inverse
    places -= np.where(is_periodic, 0, places.min(axis=0))
    periods = np.floor(places) * is_periodic
    places -= periods
    extents = np.where(is_periodic, 1, places.max(axis=0))

    # The margin keeps rounding from putting two neighbours two cells apart.
    fitting = extents / np.linalg.norm(inverse, axis=0) / (cutoff * (1 + 1e-6))
    shape = np.clip(np.floor(fitting), 1, len(positions))
    while shape.prod() > len(positions):
        shape[shape.argmax()] = np.floor(shape.max() * 0.9)
    homes = np.minimum(places / np.where(extents > 0, extents, 1) * shape, shape - 1).astype(
        np.int32
    )
    numbers = np.ravel_multi_index(tuple(homes.T), tuple(shape.astype(int)))
    order = np.argsort(numbers, kind="stable")
    starts = np.searchsorted(numbers[order], np.arange(shape.prod() + 1))
    return Cells(
        edges,
        shape.astype(np.int32),
        order.astype(np.int32),
        starts.astype(np.int32),
        np.ascontiguousarray(homes),
        positions - periods @ edges,
    )


def check_cutoff(box: Reals, cutoff: float) -> None:
    """Refuse one that two images of a particle could be within."""
    if not 0 < cutoff < np.inf:
        raise ValueError(f"the cutoff must be a positive number, not {cutoff}")
    lengths = np.linalg.norm(shortest_edges(box), axis=1)
    period = lengths[lengths > 0].min(initial=np.inf)
    if cutoff > period / 2:
        raise ValueError(
            f"the cutoff, {cutoff}, is above half the box, which is {period} long; "
            f"use at most {period / 2}"
        )
