"""The adder of `adders.open_adder`, gate for gate in Verilog. A fan-out box is just a net here."""

from __future__ import annotations


def verilog_adder(bits: int, assertion: bool = True) -> str:
    lines = [
        f"module adder (input [{bits - 1}:0] a, b, output [{bits}:0] total);",
        "  wire c0 = 0;",
    ]
    for i in range(bits):
        lines += [
            f"  wire p{i}, g{i}, s{i}, t{i}, c{i + 1};",
            f"  xor (p{i}, a[{i}], b[{i}]);",
            f"  and (g{i}, a[{i}], b[{i}]);",
            f"  xor (s{i}, p{i}, c{i});",
            f"  and (t{i}, p{i}, c{i});",
            f"  or (c{i + 1}, g{i}, t{i});",
        ]
    sums = ", ".join(f"s{i}" for i in reversed(range(bits)))
    lines.append(f"  assign total = {{c{bits}, {sums}}};")
    if assertion:
        lines.append("  always @* adds: assert (total == a + b);")
    return "\n".join([*lines, "endmodule\n"])
