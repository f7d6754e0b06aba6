"""Type-checks an expression and turns it into terms, in one walk."""

from __future__ import annotations

from collections.abc import Iterable

from humec._check import branches, calls, casts, operators, vectors
from humec._check.arithmetic import TooLarge
from humec._check.effects import NO_EFFECTS, Effects
from humec._check.program import Program
from humec._check.reporter import Abandoned
from humec._check.suspicions import warn_if_wrapped
from humec._check.type_names import limited
from humec._check.values import (
    OMITTED,
    Integer,
    Mismatch,
    Omissible,
    Scope,
    TypeArgument,
    Unsized,
    Value,
    common_type,
    convert,
    is_settled,
    item_of,
    joined,
    literal,
    truth,
)
from humec._diagnostics.diagnostic import Label
from humec._diagnostics.source import Span
from humec._ir.terms import FALSE, TRUE, Term
from humec._ir.types import BOOL, CHAR, STRING, IntType, TupleType, Type
from humec._syntax import nodes
from humec._syntax.limits import MAX_EVALUATION_DEPTH, MAX_INTEGER_BITS, MAX_WIDTH

TRUTHS = {"true": truth(TRUE), "false": truth(FALSE)}


class Evaluator:
    """Expressions in rules. `effects` gathers what evaluation has done so far.

    A `hint` is the type that the context will want, if it knows: literals take it.
    """

    exact = False
    """Whether integers are unbounded, as in a condition."""
    mode = "rule"
    """Evaluators of one mode give one meaning to an expression."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.graph = program.graph
        self.reporter = program.reporter
        self.effects = NO_EFFECTS
        self.comparisons: dict[tuple[int, int], tuple[Term, Effects, Scope]] = {}
        """By the identity of node and scope. The scope is kept so that its identity is too."""

    def evaluate(self, node: nodes.Expression, scope: Scope, hint: Type | None = None) -> Value:
        program = self.program
        if program.depth > MAX_EVALUATION_DEPTH:
            message = f"this expands to more than {MAX_EVALUATION_DEPTH:,} levels"
            raise self.reporter.too_big(message, node.span)
        program.spend(1, node.span)
        program.depth += 1
        try:
            return self._dispatch(node, scope, hint)
        except TooLarge:
            message = f"this could need more than {MAX_INTEGER_BITS:,} bits"
            raise self.reporter.error("E0105", message, node.span) from None
        finally:
            program.depth -= 1

    def _dispatch(self, node: nodes.Expression, scope: Scope, hint: Type | None) -> Value:
        match node:
            case nodes.Literal():
                return self._literal(node)
            case nodes.Name():
                return self.lookup(node, scope)
            case nodes.Group():
                return self.evaluate(node.inner, scope, hint)
            case nodes.Tuple():
                return self._tuple(node, scope, item_of(hint))
            case nodes.Unary():
                return operators.prefix(self, node, scope, item_of(hint))
            case nodes.Binary():
                return operators.infix(self, node, scope, item_of(hint))
            case nodes.If():
                return branches.conditional(self, node, scope, hint)
            case nodes.Case():
                return branches.case(self, node, scope, hint)
            case nodes.Let():
                return branches.let(self, node, scope, hint)
            case nodes.Call():
                return calls.call(self, node, scope, hint)
            case nodes.Vector() | nodes.Comprehension():
                return vectors.construct(self, node, scope, item_of(hint))
            case nodes.Cast():
                return casts.cast(self, node, scope)
            case nodes.Text():
                return Value(STRING, (self.graph.text(node.value),))
            case nodes.Wildcard(symbol="*"):
                return OMITTED
            case nodes.Wildcard():
                message = f"`{node.symbol}` is only for patterns"
                raise self.reporter.error("E0214", message, node.span, fix="`*` writes nothing")
        return self.observe(node, scope)

    def expect(self, node: nodes.Expression, scope: Scope, wanted: Type) -> Value:
        value = self.evaluate(node, scope, wanted)
        warn_if_wrapped(self, node, scope, value)
        return self.convert(value, wanted, node.span)

    def settle(self, node: nodes.Expression, scope: Scope, wanted: Type) -> Value:
        """As `expect`, but where there is a `*` it stays."""
        value = self.evaluate(node, scope, wanted)
        warn_if_wrapped(self, node, scope, value)
        return self.convert(value, common_type(wanted, value.type), node.span)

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

    def number(
        self, node: nodes.Expression, scope: Scope, what: str, at_least: int | None = None
    ) -> int:
        number = self.integer(self.constant(node, scope, what), node.span).number()
        assert number is not None
        if at_least is not None and number < at_least:
            message = f"{what} must be at least {at_least}, not {number}"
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

    def fail_if(self, condition: Term, message: str, span: Span) -> None:
        """A run-time error."""
        if condition is not FALSE:
            self.perform(Effects(self.program.fault(condition, message, span)))

    def for_rules(self) -> Evaluator:
        """An evaluator whose arithmetic wraps."""
        return Evaluator(self.program)

    def isolate(
        self, node: nodes.Expression, scope: Scope, hint: Type | None = None
    ) -> tuple[Value, Effects]:
        """Evaluate, and hand back the effects instead of adding them."""
        outer, self.effects = self.effects, NO_EFFECTS
        try:
            return self.evaluate(node, scope, hint), self.effects
        finally:
            self.effects = outer

    def perform(self, effects: Effects, condition: Term = TRUE) -> None:
        self.effects = self.effects.then(self.graph, effects, condition)

    def test(self, node: nodes.Expression, scope: Scope, reached: Term = TRUE) -> Term:
        """A `bool` that is evaluated only if `reached`."""
        value, effects = self.isolate(node, scope)
        return self.decide(self.convert(value, BOOL, node.span).term, effects, reached)

    def decide(self, term: Term, effects: Effects, reached: Term = TRUE) -> Term:
        """Where a truth value has been worked out. Conditions deal with absence here."""
        self.perform(effects, reached)
        return term

    def lookup(self, node: nodes.Name, scope: Scope) -> Value:
        name, program = self.spell(node, scope), self.program
        if name in scope:
            if isinstance(scope[name], TypeArgument):
                raise self.reporter.error("E0212", f"`{name}` is a type, not a value", node.span)
            return scope[name]
        if name in program.constants:
            return program.constants.get(name, node.span)
        if name in program.constructors or name in program.functions:
            return calls.call(self, nodes.Call(node, [], node.span), scope, None)
        if name in TRUTHS:
            return TRUTHS[name]
        known = [*scope, *program.constants, *program.constructors, *TRUTHS]
        raise self.unknown(nodes.Name(name, node.span), known)

    def unknown(self, name: nodes.Name, known: Iterable[str]) -> Abandoned:
        return self.reporter.unknown("name", name.text, name.span, known)

    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        fix = "a rule sees only the variables that its pattern binds"
        raise self.reporter.error("E0301", "this belongs in a property", node.span, fix=fix)

    def _literal(self, node: nodes.Literal) -> Value:
        if node.kind == "char":
            return Value(CHAR, (self.graph.const(node.value, CHAR.width),))
        return literal(self.graph, node.value)

    def _tuple(self, node: nodes.Tuple, scope: Scope, hint: Type | None) -> Value:
        if isinstance(hint, TupleType) and len(hint.items) == len(node.items) and is_settled(hint):
            pairs = zip(node.items, hint.items, strict=True)
            items = [self.settle(item, scope, wanted) for item, wanted in pairs]
        else:
            items = [self.evaluate(item, scope) for item in node.items]
        types = tuple([item.type for item in items])
        if not (isinstance(hint, TupleType) and hint.items == types):
            hint = limited(self.reporter, TupleType(types), node.span)
        self.program.spend(len(hint.widths) // 16, node.span)
        return joined(hint, items)

    def convert(self, value: Value, wanted: Type, span: Span) -> Value:
        try:
            if value.type is not wanted and len(value.leaves) > 8 and value.type != wanted:
                self.program.spend(len(value.leaves) // 2, span)
            return convert(self.graph, value, wanted, exact=self.exact)
        except Mismatch as mismatch:
            raise self._mismatch(mismatch.found, mismatch.wanted, span) from None

    def _mismatch(self, found: Type, wanted: Type, span: Span) -> Abandoned:
        if isinstance(found, Unsized) and isinstance(wanted, Integer):
            outside = found.lowest if found.lowest < wanted.lowest else found.highest
            label = Label(span, f"{wanted} holds {wanted.lowest} to {wanted.highest}")
            if abs(outside) >> MAX_WIDTH and found.lowest != found.highest:
                hint = f"give its literal a type, as in `lshl (1 as {wanted}) n`"
                return self.reporter.error(
                    "E0211", f"this may not fit in {wanted}", label, fix=hint
                )
            return self.reporter.error("E0211", f"{outside} does not fit in {wanted}", label)
        if isinstance(found, Omissible):
            return self.reporter.error(
                "E0214", "`*` can only stand for a port's whole result", span
            )
        fix = None
        text = self.program.source.excerpt(span, 40)
        operand = f"({text})" if " " in text else text
        if wanted == BOOL and isinstance(found, Integer):
            fix = f"compare it, as in `{text} == 1`"
        elif wanted == STRING or (isinstance(wanted, IntType) and casts.is_scalar(found)):
            fix = f"convert it: `{operand} as {wanted}`"
        return self.reporter.error("E0212", f"expected {wanted}, found {found}", span, fix=fix)
