"""A compiler and verifier for HW-Hume."""

from humec._api.design import Design, load, loads
from humec._api.verify import verify
from humec._diagnostics.diagnostic import CompileError, HumecError
from humec._verify.results import Result
from humec._version import __version__

__all__ = [
    "CompileError",
    "Design",
    "HumecError",
    "Result",
    "__version__",
    "load",
    "loads",
    "verify",
]
