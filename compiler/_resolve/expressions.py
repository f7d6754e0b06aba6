"""Resolving the names in expressions, patterns and types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._syntax import nodes
from .._syntax.vocabulary import BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, TRUTH_VALUES
from .namespaces import Namespace, Namespaces
from .symbols import Kind, Resolution, Symbol, Table, Unknown, outline_of

Locals = Mapping[str, Symbol]
Visible = tuple[Kind, ...]
"""The namespaces in which a bare name is sought, in order."""

IN_RULE: Visible = ("constant", "constructor", "function")
IN_CONDITION: Visible = ("condition", "ghost", "stream", *IN_RULE)
IN_FUNCTION: Visible = (*IN_RULE, "condition", "ghost", "stream")
"""A function that a condition calls sees what that condition sees."""


GLOBAL_KINDS = frozenset(["type", "constructor", "constant", "function", "template"])
Tables = dict[Kind, Table]


class ExpressionResolver:
    def __init__(self, namespaces: Namespaces) -> None:
        self.result = Resolution()
        self.namespaces = namespaces
        self._globals: dict[Namespace, Tables] = defaultdict(lambda: defaultdict(Table))
        self.parts: Tables = defaultdict(Table)
        """The boxes, streams and so on of the program, or of the network being resolved."""
        self.ports = Table()
        """Those of the box being resolved."""
        self.visible = IN_RULE

    def table(self, kind: Kind, namespace: Namespace) -> Table:
        return (self._globals[namespace] if kind in GLOBAL_KINDS else self.parts)[kind]

    def symbol(self, kind: Kind, name: nodes.Name) -> Symbol:
        symbol = self.result.symbols[name.span] = Symbol(kind, name)
        return symbol

    def refer(
        self,
        name: nodes.Name,
        what: str,
        kinds: Visible,
        built_in: Iterable[str] = (),
        scope: Locals | None = None,
    ) -> Sequence[Symbol]:
        namespace, (alias, dot, rest) = self.namespaces.at(name.span), name.text.partition(".")
        if dot and alias in namespace.aliases:
            name, namespace = name._replace(text=rest), namespace.aliases[alias]
        tables = [self.table(kind, namespace) for kind in kinds]
        return self._refer(name, what, tables, built_in, scope)

    def _refer(
        self,
        name: nodes.Name,
        what: str,
        tables: Sequence[Table],
        built_in: Iterable[str] = (),
        scope: Locals | None = None,
    ) -> Sequence[Symbol]:
        matches = [found for table in tables if (found := table.find(name))]
        if not matches and name.text not in built_in:
            boxes = self.parts["box"] if self.parts["stream"] in tables else None
            self.result.unknown.append(Unknown(what, name, tables, built_in, scope or {}, boxes))
            return ()
        found = matches[0] if matches else ()
        # A spliced name, on either side, may turn out not to match.
        if len(matches) > 1 and (name.splices or found[0].name.splices):
            found = [each for match in matches for each in match]
        self.result.references[name.span] = found
        return found

    def splices(self, name: nodes.Name, scope: Locals) -> None:
        for splice in name.splices or ():
            self.visit(splice.number, scope)

    def visit(self, node: nodes.Expression | nodes.TypeExpression, scope: Locals) -> None:
        match node:
            case nodes.Name():
                self.value(node, scope, self.visible)
            case nodes.Member():
                self._member(node, scope)
            case nodes.Observation(kind="fired" | "blocked", subject=nodes.Name() as box):
                self.box(box, scope)
            case nodes.Observation(
                kind="full" | "peek", subject=nodes.Name() | nodes.Member() as end
            ):
                self.terminal(end, scope)
            case nodes.Parts() | nodes.Record():
                if isinstance(node, nodes.Record):
                    self.visit_all([node.original], scope)
                for part in node.parts:
                    self.visit(part.value, self._part(node, part, scope))
            case nodes.RecordOf():
                self.groups(node.fields, scope)
            case nodes.Fold():
                self.visit(node.start, scope)
                self.visit(
                    node.step,
                    self._binding(node.pattern, self.loops(node.loops, scope), "pattern variable"),
                )
            case nodes.Call():
                self.splices(node.function, scope)
                kinds: Visible = ("function", "constructor")
                self.refer(node.function, "function", kinds, BUILT_IN_FUNCTIONS)
                self.visit_all(node.arguments, scope)
            case nodes.NamedType():
                if node.size or not self._local(node.name, scope):
                    self.refer(node.name, "type", ("type",), BUILT_IN_TYPES, scope)
                self.visit_all([node.size], scope)
            case nodes.Comprehension():
                self.visit(node.item, self.range(node.range, scope))
            case nodes.Let():
                for (pattern,), value in node.bindings:
                    self.visit(value, scope)
                    scope = self._binding(pattern, scope, "variable")
                self.visit(node.body, scope)
            case nodes.Case():
                self.visit(node.subject, scope)
                for patterns, value in node.arms:
                    self.visit(value, self.patterns(patterns, scope))
            case _:
                self.visit_all(nodes.children(node), scope)  # type: ignore[arg-type]

    def visit_all(
        self, items: Iterable[nodes.Expression | nodes.TypeExpression | None], scope: Locals
    ) -> None:
        for item in items:
            if item:
                self.visit(item, scope)

    def value(
        self,
        name: nodes.Name,
        scope: Locals,
        visible: Visible,
        built_in: Iterable[str] = TRUTH_VALUES,
    ) -> None:
        self.splices(name, scope)
        if not self._local(name, scope):
            self.refer(name, "name", visible, built_in, scope)
        elif name.splices:  # Some of its numbers may make a name that is not local.
            namespace = self.namespaces.at(name.span)
            others = [each for kind in visible for each in self.table(kind, namespace).find(name)]
            self.result.references[name.span] = [*self.result.references[name.span], *others]

    def _local(self, name: nodes.Name, scope: Locals) -> bool:
        found: Sequence[Symbol] = [scope[name.text]] if name.text in scope else ()
        if name.splices or (not found and outline_of(name) in scope):
            table = Table()
            for symbol in scope.values():
                table.add(symbol)
            found = table.find(name)
            if not found and (primed := scope.get(outline_of(name))) and primed.kind == "state":
                found = [primed]  # `s{i}'` in a contract.
        if found:
            self.result.references[name.span] = found
        return bool(found)

    def range(self, node: nodes.Range, scope: Locals) -> Locals:
        self.visit_all([node.first, node.last], scope)
        return {**scope, node.variable.text: self.symbol("index", node.variable)}

    def loops(self, loops: list[nodes.For], scope: Locals) -> Locals:
        for loop in loops:
            self.visit_all(loop.exceptions, scope)
            scope = self.range(loop.range, scope)
        return scope

    def groups(self, groups: list[nodes.Ports], scope: Locals) -> None:
        """The uses in declarations of ports, state or fields."""
        for group in groups:
            inner = self.loops(group.loops, scope)
            self.visit_all([group.type, group.initial], inner)
            for name in group.names:
                self.splices(name, inner)

    def _part(self, whole: nodes.Expression, part: nodes.Part, scope: Locals) -> Locals:
        """The scope of its value. A field is not resolved, as that takes types."""
        self.splices(part.name, inner := self.loops(part.loops, scope))
        if isinstance(whole, nodes.Parts):
            self._refer(part.name, "port", [self.ports])
        return inner

    def _binding(self, pattern: nodes.Expression, scope: Locals, kind: Kind) -> Locals:
        if isinstance(pattern, nodes.Name):  # Even a constant's name binds here.
            return {**scope, local_key(pattern): self.symbol(kind, pattern)}
        return self.patterns([pattern], scope, kind)

    def patterns(
        self, patterns: list[nodes.Expression], scope: Locals, kind: Kind = "pattern variable"
    ) -> Locals:
        """The scope with the variables that these bind."""
        inner = dict(scope)
        waiting: list[tuple[Any, Locals]] = [(pattern, scope) for pattern in patterns]
        while waiting:
            node, at = waiting.pop()
            if isinstance(node, nodes.Parts | nodes.Record):
                waiting += [(part.value, self._part(node, part, at)) for part in node.parts]
            elif not isinstance(node, nodes.Name):
                waiting += [(child, at) for child in nodes.children(node)]
            elif self._is_constant(node, at):
                self.value(node, at, ("constructor", "constant"))
            else:
                self.splices(node, at)
                inner[local_key(node)] = self.symbol(kind, node)
        return inner

    def _is_constant(self, name: nodes.Name, scope: Locals) -> bool:
        if nodes.is_never_variable(name.text):
            return True
        if name.text in scope and not name.splices:
            return scope[name.text].kind in ("index", "parameter", "constant")
        return bool(self.table("constant", self.namespaces.at(name.span)).find(name))

    def box(self, name: nodes.Name, scope: Locals) -> Sequence[Symbol]:
        self.splices(name, scope)
        return self.refer(name, "box", ("box",))

    def terminal(self, node: nodes.Name | nodes.Member, scope: Locals) -> None:
        """A stream or a port."""
        if isinstance(node, nodes.Name):
            self.splices(node, scope)
            self.refer(node, "stream", ("stream",))
        else:
            self._member(node, scope, in_condition=True)

    def _member(
        self, node: nodes.Member, scope: Locals, *, in_condition: bool = False
    ) -> Sequence[Symbol]:
        base, name, _ = node
        self.splices(name, scope)
        owners: Sequence[Symbol] = ()
        if isinstance(base, nodes.Member):
            owners = self._member(base, scope, in_condition=in_condition)
        elif isinstance(base, nodes.Name):
            namespace = self.namespaces.at(base.span)
            may_be_box = in_condition or "stream" in self.visible
            boxes = self.parts["box"].find(base) if may_be_box else ()
            if not any(box.members is None or box.members.find(name) for box in boxes):
                if self._is_value(base, scope):
                    self.value(base, scope, self.visible)
                    return ()
                if base.text in namespace.aliases:
                    tables = [
                        self.table(kind, namespace.aliases[base.text])
                        for kind in (*IN_RULE, "type")
                    ]
                    return self._refer(name, "name", tables)
            owners = self.box(base, scope)
            if owners and base.text in scope:  # Only its type says whether it hides the box.
                self.result.references[base.span] = [*owners, scope[base.text]]
        else:
            self.visit(base, scope)
        members = dict.fromkeys(owner.members for owner in owners)
        if not members or None in members:
            return ()
        return self._refer(name, "port", [table for table in members if table])

    def _is_value(self, name: nodes.Name, scope: Locals) -> bool:
        namespace = self.namespaces.at(name.span)
        return self._local(name, scope) or any(
            self.table(kind, namespace).find(name) for kind in self.visible
        )


def local_key(name: nodes.Name) -> str:
    """`x` and `x{i}` are different names."""
    return outline_of(name) if name.splices else name.text
