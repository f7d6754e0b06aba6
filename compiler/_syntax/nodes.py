"""The syntax tree. Patterns are made of the same nodes as expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, TypeVar, dataclass_transform

from .._source.source import Span
from .vocabulary import TRUTH_VALUES

T = TypeVar("T")
_LEAVES = frozenset([str, int, bool, type(None)])
_new = tuple.__new__
"""Twice as quick as a named tuple's own ways."""

if TYPE_CHECKING:
    # mypy compares named tuples field by field, which takes exponential time on this tree.
    @dataclass_transform()
    class Node(tuple[Any, ...]):
        def _replace(self, **changes: object) -> Self: ...

else:
    Node = NamedTuple


class Name(Node):
    """`add{i}x` is the text "add" with one splice.

    Where only an import can give `q.Name` a meaning, as in a type or a pattern, it is one Name.
    """

    text: str
    span: Span
    splices: list[Splice] | None = None


class Splice(Node):
    number: Expression
    tail: str


class Literal(Node):
    """`kind` is "number" or "char", with an int for a value."""

    kind: str
    value: int
    span: Span


class Text(Node):
    value: str
    span: Span


class Wildcard(Node):
    symbol: str
    span: Span


class Member(Node):
    """`base.name`: a port, something inside an instance, a field, or a name from an import."""

    base: Expression
    name: Name
    span: Span


class Slice(Node):
    """`word[high:low]`, or with no `low`, one bit."""

    word: Expression
    high: Expression
    low: Expression | None
    span: Span


class Group(Node):
    """An expression in brackets."""

    inner: Expression
    span: Span


class Tuple(Node):
    items: list[Expression]
    span: Span


class Unary(Node):
    operator: str
    operand: Expression
    span: Span


class Binary(Node):
    operator: str
    left: Expression
    right: Expression
    span: Span


class Observation(Node):
    """`present(x)`, `fired(box)` and their kind."""

    kind: str
    subject: Expression
    span: Span


class Past(Node):
    condition: Expression
    span: Span


class Vector(Node):
    items: list[Expression]
    span: Span


class Range(Node):
    """`i = first to last`."""

    variable: Name
    first: Expression
    last: Expression


class For(Node):
    """`for i = first to last except (...)`. Of several in a row, the first is the outermost."""

    range: Range
    exceptions: list[Expression]


class Part(Node):
    """`name = value`, for a port or a field."""

    name: Name
    value: Expression
    loops: list[For]


class Parts(Node):
    """Ports by name, on either side of a rule. With none, it is also the argument in `f ()`."""

    parts: list[Part]
    span: Span


class Record(Node):
    """`{a = 1}`, or `{original with a = 1}`."""

    original: Expression | None
    parts: list[Part]
    span: Span


class Fold(Node):
    pattern: Expression
    start: Expression
    loops: list[For]
    step: Expression
    span: Span


class TypeArgument(Node):
    """A vector or record type in an instance's arguments. Other types parse as expressions."""

    type: TypeExpression
    span: Span


class Comprehension(Node):
    item: Expression
    range: Range
    span: Span


class Call(Node):
    """A function or a constructor, with at least one argument."""

    function: Name
    arguments: list[Expression]
    span: Span


class Cast(Node):
    operand: Expression
    type: TypeExpression
    span: Span


class If(Node):
    condition: Expression
    then: Expression
    otherwise: Expression
    span: Span


class Clause(Node):
    """An arm of a `case`, a binding of a `let`, or a clause of a function."""

    patterns: list[Expression]
    value: Expression


class Let(Node):
    bindings: list[Clause]
    body: Expression
    span: Span


class Case(Node):
    subject: Expression
    arms: list[Clause]
    span: Span


Expression: TypeAlias = (
    Name | Literal | Text | Wildcard | Member | Group | Tuple | Unary | Binary | Observation
    | Vector | Comprehension | Call | Cast | If | Let | Case | Past | Slice | Parts | Record | Fold
    | TypeArgument
)  # fmt: skip


class NamedType(Node):
    """`Bit`, or with a size, `word 8`."""

    name: Name
    size: Expression | None
    span: Span


class TupleOf(Node):
    items: list[TypeExpression]
    span: Span


class VectorOf(Node):
    """`first` is the 1 in `vector 1..N of T`."""

    first: Expression | None
    length: Expression
    item: TypeExpression
    span: Span


class RecordOf(Node):
    fields: list[Ports]
    span: Span


TypeExpression: TypeAlias = NamedType | TupleOf | VectorOf | RecordOf


class Ports(Node):
    """Ports, state variables or fields of one type. Only state has an `initial` value."""

    names: list[Name]
    type: TypeExpression
    initial: Expression | None
    loops: list[For]


class Rule(Node):
    pattern: Expression
    guard: Expression | None
    result: Expression
    unfair: bool
    loops: list[For]
    span: Span


class Contract(Node):
    is_pre: bool
    condition: Expression
    loops: list[For]


class Body(Node):
    """All of a box but its name."""

    inputs: list[Ports]
    outputs: list[Ports]
    state: list[Ports]
    within: Span | None
    contracts: list[Contract]
    fair: bool
    rules: list[Rule]
    span: Span


class Box(Node):
    """If `shift` is not 0, `body` is an earlier box's, whose text stands again that far on."""

    name: Name
    body: Body
    shift: int = 0


class Link(Node):
    """One end of a wire, with what is said about the wire there."""

    end: Name | Member
    initial: Expression | None
    traced: bool
    loops: list[For]


class BoxWiring(Node):
    box: Name
    sources: list[Link]
    targets: list[Link]
    span: Span


class Wire(Node):
    source: Link
    target: Link


class Stream(Node):
    name: Name
    is_input: bool
    path: Text
    may_pause: bool


class Alias(Node):
    name: Name
    type: TypeExpression


class Define(Node):
    name: Name
    value: Expression


class Property(Node):
    """`kind` is the word that starts it."""

    kind: str
    name: Name
    value: Expression


class Ghost(Node):
    name: Name
    type: TypeExpression
    initial: Expression | None
    update: Expression


class Free(Node):
    name: Name
    type: TypeExpression
    is_constant: bool


class Constant(Node):
    name: Name
    type: TypeExpression | None
    value: Expression


class Variant(Node):
    name: Name
    fields: list[TypeExpression]


class Data(Node):
    name: Name
    variants: list[Variant]


class Signature(Node):
    """The types of a function's arguments, and then of its result."""

    name: Name
    types: list[TypeExpression]


class Function(Node):
    name: Name
    clause: Clause


class Template(Node):
    name: Name
    parameters: list[Name]
    body: Body


class Network(Node):
    """Or, if it `is_checker`, a checker, which has `watches` in the place of ports."""

    name: Name
    parameters: list[Name]
    inputs: list[Ports]
    outputs: list[Ports]
    body: list[Declaration]
    watches: list[Ports] | None = None

    @property
    def is_checker(self) -> bool:
        return self.watches is not None

    @property
    def word(self) -> str:
        return "checker" if self.is_checker else "network"


class Import(Node):
    """`path` is None for the standard library. `span` is that of the path, or of `std`."""

    path: str | None
    alias: Name | None
    span: Span


class Printed(Node):
    """`expression e;`."""

    value: Expression
    span: Span


class Watched(Node):
    value: Expression
    loops: list[For]


class Instance(Node):
    """`instantiate`, or `replicate` if `of_box`. With `copies`, the names are numbered."""

    of_box: bool
    original: Name
    arguments: list[Expression]
    name: Name
    copies: Expression | None
    watching: list[Watched] | None = None


class Loop(Node):
    head: For
    body: list[Declaration]


Declaration: TypeAlias = (
    Box | BoxWiring | Wire | Stream | Alias | Define | Property | Ghost
    | Constant | Data | Signature | Function | Template | Instance | Loop | Network | Import
    | Printed | Free
)  # fmt: skip

GLOBAL = Alias, Data, Constant, Signature, Function, Template, Network
"""The declarations that a whole file shares, and that `import ... as` offers."""


def ungrouped(node: Expression) -> Expression:
    while isinstance(node, Group):
        node = node.inner
    return node


def is_never_variable(name: str) -> bool:
    """A capitalised name in a pattern never binds, so a misspelt constructor is an error."""
    return name[0].isupper() or name in TRUTH_VALUES or "." in name


def path_of(node: Expression) -> list[Name]:
    """The names in `a.b.c`, or none if it starts with another kind of expression."""
    names = []
    while isinstance(node, Member):
        names.append(node.name)
        node = node.base
    return [node, *reversed(names)] if isinstance(node, Name) else []


def place(node: Declaration) -> Span:
    """Where a message about a whole declaration points."""
    match node:
        case Import() | Printed() | BoxWiring():
            return node.span
        case Wire():
            return node.source.end.span
        case Loop():
            return node.head.range.variable.span
    return node.name.span


def unnested(declarations: list[Declaration]) -> Iterator[Declaration]:
    """With the body of each loop in place of the loop."""
    for node in declarations:
        yield from unnested(node.body) if isinstance(node, Loop) else [node]


def unshared_body(box: Box) -> Body:
    """Its body, with the spans of its own text."""
    return shifted(box.body, box.shift)


def shifted(node: T, by: int) -> T:
    """A copy of any node, that far on in the source."""
    return moved(node, lambda span: _new(Span, (span[0] + by, span[1] + by)))


def moved(node: T, move: Callable[[Span], Span]) -> T:
    """A copy of any node, with other spans."""

    def copy(item: Any) -> Any:
        if (kind := type(item)) is Span:
            return move(item)
        parts = [each if type(each) in _LEAVES else copy(each) for each in item]
        return parts if kind is list else _new(kind, parts)

    result: T = copy(node)
    return result


def children(node: tuple[object, ...]) -> list[tuple[object, ...]]:
    """The nodes directly under any node."""
    found: list[tuple[object, ...]] = []
    for field in node:
        if isinstance(field, list):
            found += field
        elif isinstance(field, tuple) and not isinstance(field, Span):
            found.append(field)
    return found


def walk(node: tuple[object, ...]) -> Iterator[tuple[object, ...]]:
    """A node and all that is under it, in no particular order."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting += children(current)
