"""Compiling a design's C simulator, and loading it into this process."""

from __future__ import annotations

import _ctypes
import ctypes
from contextlib import ExitStack
from ctypes import c_char_p, c_int, c_long, c_size_t, c_uint64, c_void_p
from typing import Self
from weakref import WeakKeyDictionary, finalize

from .._design.loaded import LoadedDesign
from .._pipeline.keys import AS_LIBRARY, RANDOM_INPUTS
from .._tools.c_compiler import c_command
from .._tools.tool import C_COMPILER, ToolError, require_posix
from .._tools.workspace import BackgroundWorkspace

_OPTIMISATION = (3_000_000, 0), (100_000, 1), (0, 2)
"""By the characters of C, as a large design would take minutes at the higher levels."""


class Library:
    """The functions of backends/c/runtime/library.c."""

    def __init__(self, path: str) -> None:
        library = ctypes.CDLL(path)
        finalize(self, _ctypes.dlclose, library._handle).atexit = False

        def function(name: str, result: type | None, *parameters: type) -> ctypes._NamedFuncPointer:
            found = library[f"hume_{name}"]
            found.restype, found.argtypes = result, (c_void_p, *parameters)
            return found

        self.open = function("open", c_void_p, c_size_t, c_int, c_uint64, c_int, c_int, c_void_p)
        self.close = function("close", None)
        self.give = function("give", None, c_int, c_char_p, c_size_t, c_int)
        self.lend = function("lend", c_size_t, c_int, c_char_p, c_size_t)
        self.go = function("go", c_int, c_uint64, c_void_p)
        self.count_bare_lines = function("count_bare_lines", c_long, c_size_t)
        self.subject = function("subject", c_char_p)
        self.examine = function("examine", None, c_void_p)


_libraries: WeakKeyDictionary[LoadedDesign, dict[bool, Library]] = WeakKeyDictionary()
"""For each design, by whether it draws its own inputs."""


class Build:
    """The compiler runs in the background, until the `with` block ends. Raises ToolError."""

    def __init__(self, design: LoadedDesign, is_random: bool = False) -> None:
        self._design, self._is_random = design, is_random
        self._built = _libraries.setdefault(design, {})
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        design = self._design
        if self._is_random in self._built:
            return self
        require_posix("the C simulator")
        if not design.registry.backends.is_built_in("c"):
            raise ToolError("a plugin has replaced the back end `c`, which the C simulator needs")
        if not C_COMPILER.find():
            raise ToolError(f"the C simulator needs a C compiler; install: {C_COMPILER.install}")
        library = design.compilation.given(AS_LIBRARY, True)
        text = design.emit_from("c", library.given(RANDOM_INPUTS, self._is_random))
        level = next(flag for size, flag in _OPTIMISATION if len(text) >= size)
        with ExitStack() as cleanup:
            self._workspace = cleanup.enter_context(BackgroundWorkspace())
            self._workspace.write("simulator.c", text)
            flags = "-std=c99", "-fPIC", "-shared"
            self._workspace.start(c_command("simulator.c", "simulator.so", level, *flags))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def library(self, *, waits: bool) -> Library | None:
        """None if the compiler is still at work."""
        if self._is_random not in self._built:
            if not (finished := self._workspace.finished(waits=waits)):
                return None
            if finished.status:
                raise finished.failure()
            try:
                self._built[self._is_random] = Library(str(self._workspace.folder / "simulator.so"))
            except (OSError, AttributeError) as error:
                raise ToolError(f"cannot load the C simulator: {error}") from None
        return self._built[self._is_random]
