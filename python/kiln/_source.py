"""Text, and the kernels that it defines."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from . import _core


class Parameter(NamedTuple):
    """One of a kernel's parameters. `type` has no typedefs, and `size` is in bytes."""

    name: str
    type: str
    size: int


class Source:
    """Compiled C++ or CUDA. It is immutable, runs on every device, and can be pickled."""

    def __init__(
        self,
        text: str,
        cuda: bool = False,
        *,
        name: str = "source.cpp",
        defines: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
        include_directories: Sequence[str | os.PathLike[str]] = (),
        fast_math: bool = False,
        flags: Sequence[str] = (),
    ) -> None:
        """Compile `text`, or take it from the cache. Raise BuildError with Clang's messages."""
        if isinstance(flags, str) or isinstance(include_directories, str):
            raise TypeError("flags and include_directories are lists, not one string")
        macros = {
            macro: str(int(value) if isinstance(value, bool) else value)
            for macro, value in (defines or {}).items()
        }
        words = [*flags, *(f"-I{os.fspath(folder)}" for folder in include_directories)]
        self._codelet = _core.Codelet.compile(
            text, name, cuda, fast_math, macros, dict(headers or {}), words
        )

    @classmethod
    def _of(cls, codelet: _core.Codelet) -> Self:
        source = cls.__new__(cls)
        source._codelet = codelet
        return source

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a .kcl file."""
        return cls._of(_core.Codelet.load(os.fspath(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .kcl file."""
        self._codelet.save(os.fspath(path))

    @property
    def log(self) -> str:
        """Clang's warnings."""
        return self._codelet.log()

    @property
    def kernel_names(self) -> list[str]:
        """The names that `kernel` takes. Those of templates end in "<...>"."""
        return self._codelet.kernel_names()

    def kernel(self, name: str, *linked: "Source") -> "Kernel":
        """Find a kernel, such as "reverse<float>". `linked` define what the text only declares."""
        return Kernel(self, name, *linked)

    def __getstate__(self) -> bytes:
        with TemporaryDirectory() as folder:
            path = Path(folder, "source.kcl")
            self.save(path)
            return path.read_bytes()

    def __setstate__(self, state: bytes) -> None:
        with TemporaryDirectory() as folder:
            path = Path(folder, "source.kcl")
            path.write_bytes(state)
            self._codelet = _core.Codelet.load(str(path))


class Kernel(_core.Launcher):
    """Call it with the global size, the local size and the kernel's arguments."""

    def __init__(self, source: Source, name: str, *linked: Source) -> None:
        super().__init__(source._codelet, name, [each._codelet for each in linked])
        self._origin = (source, name, *linked)

    @property
    def parameters(self) -> list[Parameter]:
        """The kernel's parameters, in order."""
        return [Parameter(*each) for each in self._parameters]

    def __reduce__(self) -> tuple[object, ...]:
        return Kernel, self._origin
