"""Small programs as plain data. Nothing here comes from humec.

An expression is a number, a bool, a variable's name, or a tuple of an operator and its operands.
These forms differ from their source text:

| Form | Meaning |
|---|---|
| `("signal", name, type)` | a port, stream or state; `peek`, `held`, `ghost` are alike |
| `("there", operand)` | `present`, of any expression |
| `("constant", name, value)`, `("define", name, body)` | a use, which carries its declaration |
| `("call", Function, *arguments)` | likewise |
| `("vecdef", Function, count)` | likewise, as are `vecmap` and `vecfoldr` |
| `("make", Data, tag, *fields)` | a constructor |
| `("let", pattern, bound, body)`, `("case", subject, *("arm", pattern, body))` | |
| `("each", index, count, body)` | a comprehension from 1 to `count` |
| `("fold", pattern, start, index, count, step)` | likewise from 1 to `count` |
| `("record", *items)`, `("field", n, record)`, `("with", n, record, new)` | fields have numbers |
| `("bits", high, low, word)`, `("bit", width, word, index)` | slices |
| `("join", type, width, high, low)` | `++` on words, with the width of `low` |
| `("from", first, index)` | an index into a vector that starts at `first` |
| `("only", test, scalar)` | `if test then scalar else *` |
| `("watch", name, type, body)` | a name in a checker, with what its instance gives for it |
| `("unit",)` | `()` |
| `("as", type, operand)` | a cast; `typed` is one that changes no leaf |
| `("wrap", type, operand)` | arithmetic that wraps; the source text does not show it |
| `("rotl", type, operand, amount)` | a function on bits, with its operand's type |
| `("within", cycles, formula)` | `eventually within` |
"""

from dataclasses import dataclass
from typing import NamedTuple

TEMPORAL_KINDS = ("property", "never", "progress")
FAIRNESS = ("strong", "weak", "none")
TEMPORAL = ("always", "eventually", "next", "until", "weakuntil", "release", "within")
CONNECTIVES = ("&&", "||", "implies", "<->")


@dataclass(frozen=True)
class Function:
    """Each clause is patterns and a body. A `signature` has the result's type last."""

    name: str
    clauses: tuple
    signature: tuple | None = None


class Rule(NamedTuple):
    """`matches` and `sets` pair the name of some state with a pattern or a result.

    With `turns`, it is repeated for `r` from 0, and each pattern and result moves on `r` ports.
    """

    patterns: tuple
    guard: tuple | None
    results: tuple
    unfair: bool = False
    matches: tuple = ()
    sets: tuple = ()
    turns: int = 0


class State(NamedTuple):
    name: str
    type: object
    initial: tuple


class Box(NamedTuple):
    """`inputs` and `outputs` are indices of wires. Contracts call the ports `i0`, `o0` and so on.

    The instance of a `template` has `arguments`: pairs of a parameter and a constant or type.
    A `part` is written as the template of that name in `std`, and its rules are not written at all.
    """

    name: str
    inputs: tuple
    outputs: tuple
    fair: bool
    rules: tuple
    pre: tuple = ()
    post: tuple = ()
    template: str = ""
    arguments: tuple = ()
    state: tuple = ()
    part: str = ""


class Wire(NamedTuple):
    source: str
    target: str
    type: object
    initial: tuple | None = None


class Stream(NamedTuple):
    """`lazy` is `may stop` or `may stall`. If it has `values`, the assumption allows no others."""

    name: str
    wire: int
    lazy: bool = False
    assumption: tuple | None = None
    values: tuple = ()


class Ghost(NamedTuple):
    name: str
    type: object
    initial: tuple
    update: tuple


class Free(NamedTuple):
    """Conditions read it as a signal."""

    name: str
    type: object
    is_constant: bool


class Check(NamedTuple):
    """`deadlock`, `runtime`, `pre` and `post` have no body."""

    kind: str
    name: str
    body: tuple | None = None


class Layout(NamedTuple):
    """How a program is written, which is no part of its meaning. `seed` picks among spellings.

    `homes` has, for each box, the path of the network that it is in. `imports` is "", "plain" or
    "qualified". For `top`, no input may stop, all outputs may stall, and no check names a stream.
    """

    seed: int = 0
    by_name: bool = False
    homes: tuple = ()
    imports: str = ""
    top: bool = False


class Program(NamedTuple):
    schedule: str
    boxes: tuple
    wires: tuple
    inputs: tuple
    outputs: tuple
    ghosts: tuple = ()
    finals: tuple = ()
    checks: tuple = ()
    layout: Layout = Layout()
    frees: tuple = ()
    assumptions: tuple = ()
    """Each is a Check of the kind `invariant` or `property`."""


def parts(expression):
    """The expression and all that is nested in it, short of the bodies of functions."""
    stack = [expression]
    while stack:
        part = stack.pop()
        if isinstance(part, tuple):
            yield part
            stack += part[1:]


def rewritten(e, change):
    """With each outermost part for which `change` gives something replaced by that."""
    if (new := change(e)) is not None:
        return new
    return tuple(rewritten(each, change) for each in e) if isinstance(e, tuple) else e


def unrolled(box):
    """Its rules, with each turn of a loop as one."""
    rules = []
    for rule in box.rules:
        for turn in range(rule.turns or 1):
            new = Rule(*rewritten(rule, lambda e, turn=turn: turn if e == "r" else None))
            patterns, results = (
                tuple(side[(n - turn) % len(side)] for n in range(len(side)))
                for side in (new.patterns, new.results)
            )
            rules.append(new._replace(patterns=patterns, results=results, turns=0))
    return tuple(rules)


def uses(expression, operators):
    return any(part[0] in operators for part in parts(expression))


def has_implies(e):
    """One inside `past` does not count."""
    if not isinstance(e, tuple) or e[0] == "past":
        return False
    return e[0] == "implies" or any(map(has_implies, e[1:]))


def joined(operator, operands):
    """`a && b && ...` or `a || b || ...`, for any number of operands."""
    first, *rest = [*operands] or [operator == "&&"]
    return (operator, first, joined(operator, rest)) if rest else first
