"""The back ends `verilog` and `verilog-testbench`."""

from humec.hooks import Lazy, hookimpl

HUMEC_API_VERSION = 1


@hookimpl
def humec_backends() -> list[Lazy]:
    return [
        Lazy("verilog", "humec_verilog.backends:Verilog"),
        Lazy("verilog-testbench", "humec_verilog.backends:Testbench"),
    ]
