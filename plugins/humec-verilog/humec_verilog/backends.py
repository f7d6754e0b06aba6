"""What humec sees of the two back ends."""

from pathlib import PurePath

from humec import UsageError
from humec.hooks import MEMORIES, NETWORK, Backend, Context, Option, Unsupported
from humec_verilog.bench import Bench
from humec_verilog.module import Module
from humec_verilog.syntax import identifier, is_identifier

MODULE = Option("module", "", "the module's name; by default, hume_ and the file's name")
BUFFERS = Option("buffers", True, "false leaves the streams' values with the neighbours")
RESET_MEMORIES = Option("reset_memories", True, "false lets a RAM keep its words through a reset")


class Verilog(Backend):
    name = "verilog"
    description = "synthesisable Verilog, with one clock for each cycle"
    needs = (NETWORK, MEMORIES)
    options = (MODULE, BUFFERS, RESET_MEMORIES)
    suffix = ".v"
    reads_environment = True

    def emit(self, context: Context) -> str:
        return _module(context).text()


class Testbench(Verilog):
    name = "verilog-testbench"
    description = "a Verilog bench that reads and prints as `humec run` does"

    def emit(self, context: Context) -> str:
        return Bench(_module(context)).text()


def _module(context: Context) -> Module:
    network = context[NETWORK]
    if network.assumptions:
        message = "it can translate only an `assume` on the value of one input stream"
        fix = "keep the checks in a bench that imports the design, and translate the design alone"
        raise Unsupported(message, network.assumptions[0].span, fix)
    name = context[MODULE] or identifier(f"hume_{PurePath(network.source.name).stem}")
    if not is_identifier(name):
        raise UsageError(
            f"`{name}` cannot name a Verilog module: use letters, digits and `_`, and no keyword"
        )
    return Module(
        network,
        context[MEMORIES],
        name,
        has_buffers=context[BUFFERS],
        clears_memories=context[RESET_MEMORIES],
    )
