"""What a plugin builds on. docs/reference/plugins.md describes it."""

from ._api import derive
from ._hooks.components import (
    Backend,
    Engine,
    Frontend,
    Lazy,
    Loaded,
    LoadOptions,
    Option,
    Unsupported,
)
from ._hooks.registry import API_VERSION
from ._hooks.specs import hookimpl
from ._hooks.task import Answer, InductionStep, Step, Task
from ._pipeline.compilation import Context, Pass
from ._pipeline.keys import (
    ASSUMING_MACHINE,
    CANDIDATES,
    CHECKS,
    FAIRNESS,
    MACHINE,
    MEMORIES,
    MONITORED_MACHINE,
    NETWORK,
    OCCUPANCY,
    PROGRAM_MACHINE,
    SEARCH_PROGRAM,
    SHARING,
    Key,
)
from ._source.diagnostic import did_you_mean, plural
from ._tools.budget import Budget, LimitReached
from ._tools.c_compiler import c_command
from ._tools.tool import C_COMPILER, Tool, ToolError
from ._tools.workspace import Finished, Workspace, first_line

__all__ = [
    "API_VERSION",
    "ASSUMING_MACHINE",
    "CANDIDATES",
    "CHECKS",
    "C_COMPILER",
    "FAIRNESS",
    "MACHINE",
    "MEMORIES",
    "MONITORED_MACHINE",
    "NETWORK",
    "OCCUPANCY",
    "PROGRAM_MACHINE",
    "SEARCH_PROGRAM",
    "SHARING",
    "Answer",
    "Backend",
    "Budget",
    "Context",
    "Engine",
    "Finished",
    "Frontend",
    "InductionStep",
    "Key",
    "Lazy",
    "LimitReached",
    "LoadOptions",
    "Loaded",
    "Option",
    "Pass",
    "Step",
    "Task",
    "Tool",
    "ToolError",
    "Unsupported",
    "Workspace",
    "c_command",
    "derive",
    "did_you_mean",
    "first_line",
    "hookimpl",
    "plural",
]
