"""Initialisers that read, through another name for an object, what has no value yet.

Proofs take all initialisers as equations, which such a read could make contradictory. To find one,
this runs the initialisers with references only, and with one element standing for each array.
"""

from __future__ import annotations

from collections.abc import Sequence

from humec import Label, Span
from humec.plugins.harpo import ir
from humec.plugins.harpo.problems import Problems, too_early
from humec.plugins.harpo.walking import children

_Object = dict[str, "_Object | None"]
"""The fields that have values so far. None is a scalar, or an object that is made elsewhere."""


def check_order(program: ir.Program) -> None:
    """Raises CompileError."""
    problems = Problems(program.source)
    constants = [each for each in program.globals if each.constant]
    globals_: _Object = dict.fromkeys(each.name for each in constants)
    # Each class is also taken alone, since it is verified even if the program never makes one.
    with problems.noting():
        for class_ in program.classes.values():
            this: _Object = dict.fromkeys(each.name for each in class_.parameters)
            _Run(program, None).initialise(this, class_.fields)
        _Run(program, globals_).initialise(globals_, program.globals)
    problems.stop_if_any()


class _Run:
    def __init__(self, program: ir.Program, globals_: _Object | None) -> None:
        self._classes = program.classes
        self._globals = globals_
        self._defining: list[ir.Variable] = []

    def initialise(self, this: _Object, fields: Sequence[ir.Variable]) -> None:
        # An object can be named before it is made, which is how rings are wired.
        this.update({each.name: {} for each in fields if isinstance(each.init, ir.New)})
        for field in fields:
            self._defining.append(field)
            self._define(field, this)
            self._defining.pop()

    def _define(self, field: ir.Variable, this: _Object) -> None:
        init, type_ = field.init, field.type
        while isinstance(init, ir.ArrayInit) and isinstance(type_, ir.ArrayType):
            self._evaluate((type_.length, init.count), this)
            init, type_ = init.element, type_.element
        if not isinstance(init, ir.New):
            this[field.name] = self._evaluate(init, this)
            return
        class_, arguments = self._classes[init.class_name], init.arguments
        given = [self._evaluate(each, this) for each in arguments]
        made = this.get(field.name)
        made = {} if made is None else made
        made.update(zip((each.name for each in class_.parameters), given, strict=True))
        self.initialise(made, class_.fields)
        this[field.name] = made

    def _evaluate(self, node: object, this: _Object) -> _Object | None:
        match node:
            case ir.This():
                return this
            case ir.Name(variable, span=span) if variable.kind == "global":
                return self._read(self._globals, variable, span)
            case ir.Field(holder, variable, span=span):
                return self._read(self._evaluate(holder, this), variable, span)
            case ir.Index(array, position):
                self._evaluate(position, this)
                return self._evaluate(array, this)
        for child in children(node):
            self._evaluate(child, this)
        return None

    def _read(self, holder: _Object | None, variable: ir.Variable, span: Span) -> _Object | None:
        if holder is None:
            return None
        if variable.name not in holder:
            outer = self._defining[0]
            raise too_early(variable.name, span, Label(outer.span, "while this is initialised"))
        return holder[variable.name]
