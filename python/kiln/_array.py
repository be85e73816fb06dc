"""Arrays that stay on a device."""

import math
from collections.abc import Sequence
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core


class Array(_core.Memory):
    """A contiguous array in a device's memory. A launch on such arrays does not wait."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __init__(
        self, values: ArrayLike, dtype: DTypeLike | None = None, queue: _core.Queue | None = None
    ) -> None:
        """Copy `values` to the queue's device."""
        source = np.asarray(values, dtype, order="C")
        self._allocate(source.shape, source.dtype, queue)
        self._copy(source, False)

    @classmethod
    def zeros(
        cls,
        shape: SupportsIndex | Sequence[SupportsIndex],
        dtype: DTypeLike = float,
        queue: _core.Queue | None = None,
    ) -> Self:
        """Make an array of zeros, with no copy from the host."""
        array = cls.__new__(cls)
        array._allocate(np.broadcast_shapes(shape), np.dtype(dtype), queue)
        array._clear()
        return array

    def _allocate(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], queue: _core.Queue | None
    ) -> None:
        if dtype.kind not in "biufcV" or dtype.hasobject or not dtype.isnative:
            raise TypeError(
                f"an array cannot hold {dtype}: its elements must be numbers or structures of "
                "them, in this machine's byte order"
            )
        nbytes = math.prod(shape) * dtype.itemsize
        super().__init__(queue or _core.default_queue(), nbytes, dtype)
        self.shape, self.dtype = shape, dtype

    def numpy(self) -> NDArray[Any]:
        """Wait for the array's queue, and return a copy on the host."""
        result = np.empty(self.shape, self.dtype)
        self._copy(result, True)
        return result

    def set(self, values: ArrayLike) -> None:
        """Wait for the array's queue, and overwrite it. `values` is broadcast and converted."""
        self._copy(np.asarray(np.broadcast_to(values, self.shape), self.dtype, order="C"), False)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<kiln.Array {self.shape} of {self.dtype} on {self.queue.device.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Array, (self.numpy(),)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a kiln.Array is copied to the host; numpy.from_dlpack shares it")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Share the memory, once the queue has finished with it. So every stream may use it."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a kiln.Array is shared only where it is, and with no copy")
        return self._to_dlpack(self.shape).__dlpack__(max_version=max_version)
