"""Small programs as plain data, and their Hume source. Nothing here comes from humec.

An expression is a number, a name, or a tuple of an operator and its operands.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    patterns: tuple
    guard: tuple | None
    results: tuple
    unfair: bool


class Box(NamedTuple):
    """`inputs` and `outputs` are indices of wires."""

    name: str
    inputs: tuple
    outputs: tuple
    fair: bool
    rules: tuple


class Wire(NamedTuple):
    source: str
    target: str
    initial: int | None


class Stream(NamedTuple):
    """`lazy` is `may stop` or `may stall`."""

    name: str
    wire: int
    lazy: bool
    assumption: tuple | None = None


class Ghost(NamedTuple):
    name: str
    initial: int
    update: tuple


class Check(NamedTuple):
    kind: str
    name: str
    body: tuple | None = None


class Program(NamedTuple):
    """Every wire is a `word width`, and every ghost a `word 2`."""

    width: int
    schedule: str
    boxes: tuple
    wires: tuple
    inputs: tuple
    outputs: tuple
    ghosts: tuple = ()
    finals: tuple = ()
    checks: tuple = ()


TEMPORAL_KINDS = ("property", "never", "progress")
FAIRNESS = ("strong", "weak", "none")


def parts(expression):
    yield expression
    if isinstance(expression, tuple):
        for operand in expression[1:]:
            yield from parts(operand)


def spell(expression):
    match expression:
        case ("present" | "full" | "peek" | "fired" | "blocked" | "past" as atom, operand):
            return f"{atom}({spell(operand)})"
        case ("within", cycles, operand):
            return f"(eventually within {cycles} ({spell(operand)}))"
        case ("if", test, yes, no):
            return f"(if {spell(test)} then {spell(yes)} else {spell(no)})"
        case (operator, operand):
            return f"({operator} {spell(operand)})"
        case (operator, left, right):
            return f"({spell(left)} {operator} {spell(right)})"
    return str(expression)


def _spell_rule(rule):
    patterns, results = (", ".join(map(spell, each)) for each in (rule.patterns, rule.results))
    guard = f" when {spell(rule.guard)}" if rule.guard else ""
    return f"{'unfair ' * rule.unfair}({patterns}){guard} -> ({results})"


def source(program):
    lines = []
    for box in program.boxes:
        takes = ", ".join(f"i{n}" for n in range(len(box.inputs)))
        gives = ", ".join(f"o{n}" for n in range(len(box.outputs)))
        type_ = f"word {program.width}"
        lines.append(f"box {box.name} in ({takes} :: {type_}) out ({gives} :: {type_})")
        rules = "\n  | ".join(map(_spell_rule, box.rules))
        lines.append(f"{'fair' if box.fair else 'match'} {rules};")
    for stream in program.inputs:
        lines.append(f'stream {stream.name} from "std_in"{" may stop" * stream.lazy};')
        if stream.assumption:
            lines.append(f"assume only_{stream.name}: {spell(stream.assumption)};")
    for stream in program.outputs:
        lines.append(f'stream {stream.name} to "std_out"{" may stall" * stream.lazy};')
    for wire in program.wires:
        initial = "" if wire.initial is None else f" initially {wire.initial}"
        lines.append(f"wire {wire.source} to {wire.target}{initial};")
    for name, initial, update in program.ghosts:
        lines.append(f"ghost {name} :: word 2 initially {initial} = {spell(update)};")
    lines += [f"final done{n}: {spell(each)};" for n, each in enumerate(program.finals)]
    lines += [f"{kind} {name}: {spell(body)};" for kind, name, body in program.checks if body]
    return "\n".join([*lines, ""])
