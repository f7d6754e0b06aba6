"""The c back end: one C99 file, which is a stand-alone simulator and can be embedded.

Every command loads the passes, so the generators are imported only when they are used.
"""

from __future__ import annotations

from pathlib import PurePath

from humec._hooks.components import Backend, Option
from humec._ir.machine import SearchProgram
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import (
    AS_LIBRARY,
    LOWERED,
    MACHINE,
    NETWORK,
    OCCUPANCY,
    RANDOM_INPUTS,
    SEARCH_PROGRAM,
)

PREFIX = Option("prefix", "", "what the interface's names start with; by default, the file's name")


class CBackend(Backend):
    name = "c"
    description = "a stand-alone simulator in C99, to embed or run"
    suffix = ".c"
    needs = (NETWORK, LOWERED, OCCUPANCY, AS_LIBRARY, RANDOM_INPUTS)
    options = (PREFIX,)

    def emit(self, context: Context) -> str:
        from .module import module_text
        from .storage import Storage
        from .syntax import prefix_for

        network = context[NETWORK]
        prefix = prefix_for(context[PREFIX], PurePath(network.source.name).stem)
        storage = Storage(network, context[LOWERED], context[OCCUPANCY], prefix)
        return module_text(storage, context[AS_LIBRARY], context[RANDOM_INPUTS])


class BuildSearch(Pass[SearchProgram]):
    name = "build-search"
    description = "write a C program that runs the Machine at random"
    needs = (NETWORK, MACHINE)
    gives = SEARCH_PROGRAM

    def run(self, context: Context) -> SearchProgram:
        from .search import Writer

        return Writer(context[NETWORK], context[MACHINE]).program()

    def dump(self, result: SearchProgram, context: Context) -> str:
        return result.text
