"""The state and the steps that checking any kind of expression needs. See also `dispatch.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from ..._ir.terms import FALSE, TRUE, Term
from ..._ir.types import BOOL, STRING, IntType, TupleType, Type
from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_EVALUATION_DEPTH, MAX_INTEGER_BITS
from .arithmetic import TooLarge
from .effects import NO_EFFECTS, Connective, Effects
from .indexed import Indexed, in_turn, indexed
from .program import SHORT_SHIFT, Program
from .reporter import Abandoned, Frame
from .values import (
    KEPT_BITS,
    Fixed,
    Integer,
    Mismatch,
    NeedsHighBits,
    Omissible,
    Scope,
    Unsized,
    Value,
    aligned,
    brief,
    convert,
    is_scalar,
    literal,
    range_of,
    truth,
    with_omissions,
)

_COMPUTING = nodes.Binary, nodes.Unary, nodes.Call, nodes.Fold


class Named(NamedTuple):
    name: str
    span: Span
    value: nodes.Expression
    scope: Scope


class Evaluator(ABC):
    """`effects` gathers what evaluation has done so far.

    A `hint` is the type that the context will want, if it knows: literals take it.

    A rule is evaluated by value: an argument has its effects at once. A condition is evaluated
    `by_name`: they stay with the leaves of the value until something reads those, as if the
    argument were written out at that place.
    """

    exact = False
    """Whether integers are unbounded, as in a condition."""
    has_absence = False
    """Whether a branch that is `*` gives an absent value, as in a condition."""
    mode = "rule"
    """Evaluators of one mode give one meaning to an expression."""

    def __init__(self, program: Program, *, by_name: bool = False) -> None:
        self.program = program
        self.by_name = by_name
        self.graph = program.graph
        self.reporter = program.reporter
        self.effects = NO_EFFECTS
        self.comparisons: dict[tuple[int, int], tuple[Term, Effects, Scope]] = {}
        """By the identity of node and scope. The scope is kept so that its identity is too."""

    def evaluate(self, node: nodes.Expression, scope: Scope, hint: Type | None = None) -> Value:
        """A value that is read whole, here."""
        return self.read(self.unread(node, scope, hint))

    def read(self, value: Value) -> Value:
        if not value.pending:
            return value
        self.perform(self.program.effects.all(in_turn(value.pending)))
        return Value(value.type, value.leaves)

    def delay(self, node: nodes.Expression, scope: Scope, hint: Type | None = None) -> Value:
        """A value to be named, passed on or made part of another."""
        if not self.by_name:
            return self.unread(node, scope, hint)
        return self.deferring(*self.isolate_unread(node, scope, hint))

    def deferring(self, value: Value, effects: Effects, reached: Term = TRUE) -> Value:
        """By name, the effects go with the value. By value, they happen now."""
        if not self.by_name:
            self.perform(effects, reached)
        elif effects is not NO_EFFECTS:
            then, old = partial(self.program.effects.then, effects), value.effects()
            if isinstance(old, Indexed):
                new = old.derived(lambda position: [*map(then, old.at(position))])
                return Value(value.type, value.leaves, new)
            after = {each: then(each) for each in dict.fromkeys(old)}
            return Value(value.type, value.leaves, tuple(map(after.__getitem__, old)))
        return value

    def unread(self, node: nodes.Expression, scope: Scope, hint: Type | None = None) -> Value:
        """A value whose leaves may still have effects pending."""
        program = self.program
        if program.depth > MAX_EVALUATION_DEPTH:
            message = f"this expands to more than {MAX_EVALUATION_DEPTH:,} levels"
            raise self.reporter.too_big(message, node.span)
        program.spend(1, node.span)
        program.depth += 1
        try:
            value = self._dispatch(node, scope, hint)
            program.note_type(node.span, value.type)
            return value
        except TooLarge:
            message = f"this could need more than {MAX_INTEGER_BITS:,} bits"
            raise self.reporter.error("E0105", message, node.span) from None
        except NeedsHighBits:
            if program.longest_shift == SHORT_SHIFT:
                raise  # The front end starts again, and keeps more bits.
            message = "this needs all the bits of a number that may be shifted too far to hold"
            fix = "give the shifted number a type, as in `lshl (1 as word 64) n`"
            raise self.reporter.error("E0212", message, node.span, fix=fix) from None
        finally:
            program.depth -= 1

    @abstractmethod
    def _dispatch(self, node: nodes.Expression, scope: Scope, hint: Type | None) -> Value: ...

    @abstractmethod
    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        """A port, a stream, or a word such as `fired`, which only a condition can read."""

    @abstractmethod
    def for_rules(self) -> Evaluator:
        """An evaluator whose arithmetic wraps."""

    def expect(self, node: nodes.Expression, scope: Scope, wanted: Type) -> Value:
        """As `delay`, for a value of one type."""
        value = self.delay(node, scope, wanted)
        self.warn_if_wrapped(node, scope, value)
        return self.convert(value, wanted, node.span)

    def settle(self, node: nodes.Expression, scope: Scope, wanted: Type) -> Value:
        """As `expect`, but where there is a `*` it stays."""
        value = self.delay(node, scope, wanted)
        self.warn_if_wrapped(node, scope, value)
        return self.convert(value, with_omissions(wanted, value.type), node.span)

    def warn_if_wrapped(self, node: nodes.Expression, scope: Scope, value: Value) -> None:
        """At `word 8`, `2 ** 8` is 0. Ask only of whole results: `2 ** 8 - 1` comes out right."""
        reporter, node = self.reporter, nodes.ungrouped(node)
        if not isinstance(node, _COMPUTING) or reporter.muted:
            return
        if not isinstance(value.type, IntType) or (number := value.number()) is None:
            return
        meant: int | None = number
        reporter.muted = True  # Some operations have no meaning without a width.
        with reporter:
            meant = self.isolate(node, scope)[0].number()
        reporter.muted = False
        if (
            meant is not None
            and meant != number
            and all(getattr(each, "operator", "") != "~" for each in nodes.walk(node))
        ):
            message = f"this is {brief(meant)}, but wraps round to {brief(number)} in {value.type}"
            reporter.warn("W0206", message, node.span)

    def constant(
        self, node: nodes.Expression, scope: Scope, what: str, hint: Type | None = None
    ) -> Value:
        """A value that is needed at compile time."""
        value, effects = self.isolate(node, scope, hint)
        if effects.fault.fails is TRUE and effects.fault.site.op == "const":
            message, span = list(self.program.fault_sites)[effects.fault.site.value]
            raise self.reporter.error("E0217", f"{message}, in {what}", span)
        if effects.fault.fails is not FALSE or any(
            leaf.width and leaf.op != "const" for leaf in value.leaves
        ):
            raise self.reporter.error("E0217", f"{what} must be a constant", node.span)
        return value

    def initial(self, node: nodes.Expression | None, scope: Scope, type_: Type) -> tuple[int, ...]:
        """The leaves of what follows `initially`, or else zeros."""
        if node is None:
            return (0,) * len(type_.widths)
        value = self.convert(
            self.constant(node, scope, "an initial value", type_), type_, node.span
        )
        return tuple([leaf.value for leaf in value.leaves])

    def number(
        self, node: nodes.Expression, scope: Scope, what: str, at_least: int | None = None
    ) -> int:
        number = self.integer(self.constant(node, scope, what), node.span).number()
        assert number is not None
        if at_least is not None and number < at_least:
            message = f"{what} must be at least {at_least}, not {brief(number)}"
            raise self.reporter.error("E0217", message, node.span)
        return number

    def integer(self, value: Value, span: Span) -> Value:
        if isinstance(value.type, Omissible):
            raise self._mismatch(value.type, BOOL, span)
        if not isinstance(value.type, Integer):
            fix = (
                "use `&&`, `||`, `not` or `!=`, or convert it with `as`"
                if value.type == BOOL
                else None
            )
            raise self.reporter.error(
                "E0212", f"expected a number, found {value.type}", span, fix=fix
            )
        return value

    def spell(self, name: nodes.Name, scope: Scope) -> str:
        """A name, with its numbers spliced in."""
        text = name.text
        for splice in name.splices or ():
            text += f"{self.number(splice.number, scope, 'a number in a name', 0)}{splice.tail}"
        return text

    def turns(self, loops: Sequence[nodes.For], scope: Scope) -> Iterator[Scope]:
        """The scope for each turn of some nested loops. Messages meanwhile say which turn it is."""
        if not loops:
            yield scope
            return
        (index, _, last), _ = loops[0]
        low, high, skipped = self.bounds(loops[0], scope)
        self.program.spend(max(0, high - low + 1) * (1 + len(scope) // 64), last.span)
        outer = self.reporter.frame
        for number in range(low, high + 1):
            if number not in skipped:
                inner, self.reporter.frame = self.turn(index, number, scope, outer)
                yield from self.turns(loops[1:], inner)
        self.reporter.frame = outer

    def bounds(self, loop: nodes.For, scope: Scope) -> tuple[int, int, set[int]]:
        """A loop's first and last numbers, and those that it leaves out."""
        (_, *bounds), exceptions = loop
        low, high, *skipped = [self.number(e, scope, "a bound") for e in (*bounds, *exceptions)]
        return low, high, set(skipped)

    def turn(
        self, index: nodes.Name, number: int, scope: Scope, outer: Frame | None
    ) -> tuple[Scope, Frame]:
        """The scope of one turn of a loop, and the frame that names it in messages."""
        inner = {**scope, index.text: Fixed(*literal(self.graph, number))}
        return inner, Frame(index.span, f"when {index.text} = {number}", outer)

    def named(self, parts: list[nodes.Part], scope: Scope, what: str) -> Iterator[Named]:
        """Each part in each of its turns. No name may come twice."""
        seen: dict[str, Span] = {}
        for name, value, loops in parts:
            for inner in self.turns(loops, scope):
                if (text := self.spell(name, inner)) in seen:
                    first = Label(seen[text], "first named here")
                    raise self.reporter.error(
                        "E0202", f"the {what} `{text}` is named twice", name.span, first
                    )
                seen[text] = name.span
                yield Named(text, name.span, value, inner)

    def fail_if(self, condition: Term, message: str, span: Span) -> None:
        """A run-time error."""
        if condition is not FALSE:
            self.perform(self.program.effects.failure(self.program.fault(condition, message, span)))

    def isolate(
        self, node: nodes.Expression, scope: Scope, hint: Type | None = None
    ) -> tuple[Value, Effects]:
        """Evaluate, and hand back the effects instead of adding them."""
        return self.settled(*self.isolate_unread(node, scope, hint))

    def settled(self, value: Value, effects: Effects) -> tuple[Value, Effects]:
        """With the effects of reading every leaf."""
        if not value.pending:
            return value, effects
        effects = self.program.effects.all([effects, *in_turn(value.pending)])
        return Value(value.type, value.leaves), effects

    def isolate_unread(
        self, node: nodes.Expression, scope: Scope, hint: Type | None = None
    ) -> tuple[Value, Effects]:
        outer, self.effects = self.effects, NO_EFFECTS
        try:
            return self.unread(node, scope, hint), self.effects
        finally:
            self.effects = outer

    def perform(self, effects: Effects, guard: Term = TRUE) -> None:
        self.effects = self.program.effects.then(self.effects, effects, guard)

    def test(self, node: nodes.Expression, scope: Scope, reached: Term = TRUE) -> Value:
        """As `delay`, for a `bool` that is evaluated only if `reached`."""
        value, effects = self.isolate(node, scope)
        return self.decide("test", self.convert(value, BOOL, node.span).term, effects, reached)

    def decide(
        self, kind: Literal["comparison", "test"], term: Term, read: Effects, reached: Term = TRUE
    ) -> Value:
        """A comparison or `bool` that reads something absent is false."""
        value = self.deferring(truth(term), self.program.effects.decided(kind, read), reached)
        return value._replace(leaves=(self.graph.without(term, read.absent),))

    def connect(
        self,
        kind: Connective,
        term: Term,
        operands: Sequence[Value],
        guards: Sequence[Term],
        span: Span | None = None,
    ) -> Value:
        """The result of a connective. Each operand is evaluated if its guard holds."""
        parts, truths = [each.effects()[0] for each in operands], [each.term for each in operands]
        effects = self.program.effects.connective(kind, parts, guards, truths, span)
        return self.deferring(truth(term), effects)

    def select(self, test: Term, then: Value, otherwise: Value) -> Value:
        """One of two values of the same type."""
        ite, choice = self.graph.ite, self.program.effects.choice
        leaves = tuple(
            [ite(test, a, b) for a, b in zip(then.leaves, otherwise.leaves, strict=True)]
        )
        if not (then.pending or otherwise.pending):
            return Value(then.type, leaves)
        for shape in then.pending, otherwise.pending:
            if isinstance(shape, Indexed):
                x = indexed(self.graph, then.pending, shape.length, shape.size)
                y = indexed(self.graph, otherwise.pending, shape.length, shape.size)
                if x and y:
                    return Value(then.type, leaves, x.merged(y, partial(choice, test)))
        pairs = zip(then.effects(), otherwise.effects(), strict=True)
        return Value(then.type, leaves, tuple([choice(test, a, b) for a, b in pairs]))

    def convert(self, value: Value, wanted: Type, span: Span) -> Value:
        try:
            if value.type is not wanted and len(value.leaves) > 8 and value.type != wanted:
                self.program.spend(len(value.leaves) // 2, span)
            value = aligned(value, wanted)
            return self.like(value, convert(self.graph, value, wanted, exact=self.exact))
        except Mismatch as mismatch:
            raise self._mismatch(mismatch.found, mismatch.wanted, span) from None

    def like(self, original: Value, converted: Value) -> Value:
        """A conversion leaves each leaf's effects pending."""
        pending, size = original.pending, len(converted.leaves)
        if pending and len(pending) != size:
            pending = (self.program.effects.all(pending),) * size
        return converted._replace(pending=pending) if pending else converted

    def _mismatch(self, found: Type, wanted: Type, span: Span) -> Abandoned:
        if isinstance(found, Unsized) and isinstance(wanted, Integer):
            outside = found.lowest if found.lowest < wanted.lowest else found.highest
            label = Label(span, range_of(wanted))
            if abs(outside) >> KEPT_BITS and found.lowest != found.highest:
                hint = f"give its literal a type, as in `lshl (1 as {wanted}) n`"
                return self.reporter.error(
                    "E0211", f"this may not fit in {wanted}", label, fix=hint
                )
            return self.reporter.error("E0211", f"{brief(outside)} does not fit in {wanted}", label)
        if isinstance(found, Omissible):
            return self.reporter.error(
                "E0214", "`*` can only stand for a port's whole result", span
            )
        fix = None
        text = self.program.source.excerpt(span, 40)
        operand = f"({text})" if " " in text else text
        if wanted == BOOL and isinstance(found, Integer):
            fix = f"compare it, as in `{text} == 1`"
        elif wanted == STRING or (isinstance(wanted, IntType) and is_scalar(found)):
            fix = f"convert it: `{operand} as {wanted}`"
        elif isinstance(found, TupleType) and isinstance(wanted, TupleType) and found.fields:
            missing = [name for name in wanted.fields if name not in found.fields]
            fix = f"a record needs every field, and this has no `{missing[0]}`" if missing else None
        return self.reporter.error("E0212", f"expected {wanted}, found {found}", span, fix=fix)
