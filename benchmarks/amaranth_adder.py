"""The 16-bit adder of gates in Amaranth's simulator, from standard input to standard output."""

import sys

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.sim import Simulator, SimulatorContext

module = Module()
operands, total = Signal(32), Signal(17)
a, b = operands[:16], operands[16:]


def gate(value: Value) -> Value:
    output = Signal()
    module.d.comb += output.eq(value)
    return output


async def bench(context: SimulatorContext) -> None:
    for line in sys.stdin:
        x, y = map(int, line.split())
        context.set(operands, x | y << 16)
        print(*divmod(context.get(total), 1 << 16))


carry: Value = Const(0)
sums = []
for i in range(16):
    either, both = gate(a[i] ^ b[i]), gate(a[i] & b[i])
    sums.append(gate(either ^ carry))
    carry = gate(both | gate(either & carry))
module.d.comb += total.eq(Cat(*sums, carry))

simulator = Simulator(module)
simulator.add_testbench(bench)
simulator.run()
