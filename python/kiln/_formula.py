"""Formulas in the syntax of OpenMM's custom forces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._source import Source


@dataclass(frozen=True)
class Spline:
    """A natural or periodic cubic spline through `values`, which has one to three dimensions.

    `ranges` has the first and the last point of each dimension.
    """

    values: ArrayLike
    ranges: Sequence[tuple[float, float]]
    periodic: bool = False

    def _describe(self) -> tuple[list[float], list[tuple[int, float, float]], bool]:
        values = np.asarray(self.values, np.float64)
        if np.shape(self.ranges) != (values.ndim, 2):
            raise ValueError(f"a spline of {values.ndim} dimensions needs as many (min, max) pairs")
        axes = [(n, low, high) for n, (low, high) in zip(values.shape, self.ranges, strict=True)]
        return values.ravel(order="F").tolist(), axes, self.periodic


def _is_float(dtype: DTypeLike) -> bool:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError(f"a formula computes in float32 or float64, not {np.dtype(dtype)}")
    return bool(np.dtype(dtype) == np.float32)


class Formula:
    """A formula, which becomes a device function with its derivatives."""

    def __init__(
        self,
        text: str,
        box: ArrayLike | None = None,
        functions: Mapping[str, Spline] | None = None,
    ) -> None:
        """Parse `text`. Raise BuildError with the column. The rows of `box` are its edges."""
        edges = None if box is None else np.asarray(box, np.float64)
        if edges is not None and edges.shape != (3, 3):
            raise ValueError(f"box must be 3 by 3, not of shape {edges.shape}")
        splines = {name: spline._describe() for name, spline in (functions or {}).items()}
        self._expression = _core.Expression(
            text, None if edges is None else edges.tolist(), splines
        )
        self._origin = (text, box, functions)

    @property
    def names(self) -> list[str]:
        """The names that need a value, in the order of the text."""
        return self._expression.names()

    def evaluate(self, /, **inputs: float) -> float:
        """Compute the value on the host."""
        return self._expression.evaluate(inputs)

    def derivative(self, by: str, /, **inputs: float) -> float:
        """Compute a derivative on the host."""
        return self._expression.derivative(by, inputs)

    def source(
        self,
        name: str,
        inputs: Sequence[str],
        derivatives: Sequence[str] = (),
        dtype: DTypeLike = float,
    ) -> Source:
        """Define `T name(const T* inputs, T* derivatives)`, for a kernel to link."""
        return Source._of(self._expression.codelet(name, inputs, derivatives, _is_float(dtype)))

    def text(
        self,
        name: str,
        inputs: Sequence[str],
        derivatives: Sequence[str] = (),
        dtype: DTypeLike = float,
    ) -> str:
        """Write the same function as C++, to be part of a larger text."""
        return self._expression.text(name, inputs, derivatives, _is_float(dtype))

    def __reduce__(self) -> tuple[object, ...]:
        return Formula, self._origin
