"""Ripple-carry adders of gate boxes, written out in full."""

from __future__ import annotations

from collections.abc import Iterator

_TABLES = {"xor": "0110", "and": "0001", "or": "0111"}


def _gate(kind: str, name: str) -> str:
    rules = " |\n".join(f"  ({n // 2}, {n % 2}) -> {z}" for n, z in enumerate(_TABLES[kind]))
    return f"box {name}\nin (a :: Bit, b :: Bit)\nout (z :: Bit)\nmatch\n{rules};\n"


def _fan(name: str) -> str:
    return (
        f"box {name}\nin (x :: Bit, y :: Bit)\nout (x1 :: Bit, y1 :: Bit, x2 :: Bit, y2 :: Bit)\n"
        "match\n  (x, y) -> (x, y, x, y);\n"
    )


def full_adder(i: int, a: str, b: str, carry: str, total: str, carry_to: str) -> Iterator[str]:
    """Seven boxes, and their wires to the ports named."""
    for half in "ab":
        yield _fan(f"fan{half}{i}")
        yield _gate("xor", f"xor{half}{i}")
        yield _gate("and", f"and{half}{i}")
    yield _gate("or", f"or{i}")
    yield f"wire fana{i} ({a}, {b}) (xora{i}.a, xora{i}.b, anda{i}.a, anda{i}.b);"
    yield f"wire xora{i} (fana{i}.x1, fana{i}.y1) (fanb{i}.x);"
    yield f"wire anda{i} (fana{i}.x2, fana{i}.y2) (or{i}.a);"
    yield f"wire fanb{i} (xora{i}.z, {carry}) (xorb{i}.a, xorb{i}.b, andb{i}.a, andb{i}.b);"
    yield f"wire xorb{i} (fanb{i}.x1, fanb{i}.y1) ({total});"
    yield f"wire andb{i} (fanb{i}.x2, fanb{i}.y2) (or{i}.b);"
    yield f"wire or{i} (anda{i}.z, andb{i}.z) ({carry_to});"


def _generator(i: int) -> Iterator[str]:
    ports = "abc" if i == 0 else "ab"
    rules = " |\n".join(
        f"  {t} -> ({(t + 1) % 8}, {', '.join(str(t >> n & 1) for n in range(len(ports)))})"
        for t in range(8)
    )
    outputs = ", ".join(f"{port} :: Bit" for port in ports)
    yield f"box gen{i}\nin (t :: word 3)\nout (t' :: word 3, {outputs})\nmatch\n{rules};\n"
    targets = f"gen{i}.t, fana{i}.x, fana{i}.y" + (", fanb0.y" if i == 0 else "")
    yield f"wire gen{i} (gen{i}.t' initially {i % 8}) ({targets});"


def paper_adder(bits: int) -> str:
    """8n + 1 boxes, as in the paper: each bit has its own generator of test values."""
    lines = ['stream output to "std_out";', "type Bit = word 1;\n"]
    for i in range(bits):
        carry = f"or{i - 1}.z" if i else "gen0.c"
        carry_to = f"fanb{i + 1}.y" if i < bits - 1 else "show.c"
        lines += _generator(i)
        lines += full_adder(i, f"gen{i}.a", f"gen{i}.b", carry, f"show.s{i}", carry_to)
    names = [*(f"s{i}" for i in range(bits)), "c"]
    ports = ", ".join(f"{name} :: Bit" for name in names)
    lines.append(
        f"box show\nin ({ports})\nout (carry :: Bit)\nmatch\n  ({', '.join(names)}) -> c;\n"
    )
    lines.append("wire show.carry to output;\n")
    return "\n".join(lines)
