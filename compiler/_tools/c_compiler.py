"""The command that compiles generated C."""

from __future__ import annotations

from .tool import C_COMPILER, ToolError


def c_command(source: str, output: str, level: int, *flags: str) -> list[str]:
    """With that `level` of optimisation and no warnings. Raises ToolError without a compiler."""
    if not (compiler := C_COMPILER.find()):
        raise ToolError(f"there is no C compiler; install: {C_COMPILER.install}")
    return [compiler, f"-O{level}", "-w", *flags, "-o", output, source]
