"""The Hume source of types, expressions and boxes."""

import random
from itertools import groupby

from trust.evaluate import BIT_FUNCTIONS
from trust.model import CONNECTIVES, TEMPORAL
from trust.values import Data, Group, Number, literal

SPELLINGS = {
    "always": ["[]"],
    "eventually": ["<>"],
    "next": ["X"],
    "!": ["not"],
    "until": ["U", "stronguntil"],
    "weakuntil": ["W"],
    "release": ["V"],
    "&&": ["/\\"],
    "||": ["\\/"],
    "implies": ["->"],
    "<->": ["equivalent"],
}


FIELDS = ("pc", "at", "valid")


class Printer:
    """It gathers the declarations that its text needs: `defines`, and the `shared` ones.

    The latter are reached through `prefix`. `name` spells a port, stream, box or ghost.
    `parameters` spells the types that the network being written takes as parameters.
    """

    def __init__(self, layout):
        self.rng, self.by_name = random.Random(layout.seed), layout.by_name
        self.shared, self.defines, self.parameters, self.name = {}, {}, {}, str
        self.prefix = "q." * (layout.imports == "qualified")

    def flip(self):
        return self.rng.random() < 0.5

    def share(self, name, declaration):
        if name not in self.shared:
            outer, self.prefix, self.parameters = (self.prefix, self.parameters), "", {}
            self.shared[name] = declaration()
            self.prefix, self.parameters = outer
        return self.prefix + name

    def type(self, type_):
        if repr(type_) in self.parameters:
            return self.parameters[repr(type_)]
        match type_:
            case Number(width, signed, name):
                return name or f"{'int' if signed else 'word'} {width}"
            case Group("tuple", items):
                return f"({', '.join(map(self.type, items))})"
            case Group("record", items):
                fields = (f"{FIELDS[n]} :: {self.type(item)}" for n, item in enumerate(items))
                return f"{{{', '.join(fields)}}}"
            case Group("vector", items, first):
                size = len(items) if first == 1 else f"{self.text(first)}..{first + len(items) - 1}"
                return f"vector {size} of {self.type(items[0])}"
            case Data(name, constructors):
                shown = (
                    " ".join([constructor, *(f"({self.type(field)})" for field in fields)])
                    for constructor, fields in constructors
                )
                return self.share(name, lambda: f"data {name} = {' | '.join(shown)};")
        return "bool"

    def function(self, function):
        return self.share(function.name, lambda: self._clauses(function))

    def _clauses(self, function):
        name, lines = function.name, []
        if function.signature:
            lines.append(f"{name} :: {' -> '.join(map(self.type, function.signature))};")
        for patterns, body in function.clauses:
            lines.append(f"{name} {' '.join(map(self.text, patterns))} = {self.text(body)};")
        return "\n".join(lines)

    def text(self, expression):
        text = self.text

        def applied(name, operands):
            return f"({' '.join([name, *map(text, operands)])})" if operands else name

        match expression:
            case bool():
                return str(expression).lower()
            case int() if expression < 0:
                return f"({expression})"
            case int() | str():
                return str(expression)
            case ("signal" | "ghost", name, _):
                return self.name(name)
            case ("peek" | "held" | "present" | "full" | "fired" | "blocked" as atom, name, *_):
                return f"{atom}({self.name(name)})"
            case ("only", test, scalar):
                return f"(if {text(test)} then {text(scalar)} else *)"
            case ("watch", name, _, _):
                return name
            case ("past", operand):
                return f"past({text(operand)})"
            case ("there", operand):
                return f"present({text(operand)})"
            case ("constant", name, body):
                return self.share(
                    name, lambda: f"{'constant ' * self.flip()}{name} = {text(body)};"
                )
            case ("define", name, body):
                self.defines[name] = f"define {name} = {text(body)};"
                return name
            case ("vecdef" | "vecmap" | "vecfoldr" as name, function, *arguments):
                arguments = [self.function(function), *arguments]
                return applied(name, arguments if name == "vecfoldr" else arguments[::-1])
            case ("fold", pattern, start, index, count, step):
                head = f"fold {text(pattern)} = {text(start)} for {index} = 1 to {count}"
                return f"({head} in {text(step)})"
            case ("record", *items):
                fields = [f"{FIELDS[n]} = {text(item)}" for n, item in enumerate(items)]
                fields = [each for each in fields if not each.endswith("= _")] or fields
                return f"{{{', '.join(self.rng.sample(fields, len(fields)))}}}"
            case ("field", index, record):
                return f"{text(record)}.{FIELDS[index]}"
            case ("with", index, record, new):
                return f"{{{text(record)} with {FIELDS[index]} = {text(new)}}}"
            case ("bits", high, low, word):
                return f"{text(word)}[{high}:{low}]"
            case ("bit", _, word, index):
                return f"{text(word)}[{text(index)}]"
            case ("join", _, _, high, low):
                return text(("++", high, low))
            case ("call", function, *arguments):
                return applied(self.function(function), arguments)
            case ("make", data, tag, *fields):
                self.type(data)
                return applied(self.prefix + data.constructors[tag][0], fields)
            case ("tuple" | "unit", *items):
                return f"({', '.join(map(text, items))})"
            case ("vector", *items):
                return f"<<{', '.join(map(text, items))}>>"
            case ("each", index, count, body):
                return f"<<{text(body)} for {index} = 1 to {count}>>"
            case ("let", pattern, bound, body):
                return f"(let {text(pattern)} = {text(bound)} in {text(body)})"
            case ("case", subject, *arms):
                shown = " | ".join(f"{text(pattern)} -> {text(body)}" for _, pattern, body in arms)
                return f"(case {text(subject)} of {shown})"
            case ("if", test, yes, no):
                return f"(if {text(test)} then {text(yes)} else {text(no)})"
            case ("as" | "typed", type_, operand):
                return f"({text(operand)} as {self.type(type_)})"
            case ("wrap" | "from", _, operand):
                return text(operand)
            case (name, _, *operands) if name in BIT_FUNCTIONS:
                return applied(name, operands)
            case ("update", *operands):
                return applied("update", operands)
            case ("negate", operand):
                return applied("-", [operand])
            case ("within", cycles, operand):
                return f"(eventually within {cycles} ({text(operand)}))"
            case (operator, operand):
                return applied(operator, [operand])
        operator, left, right = expression
        return f"({text(left)} {operator} {text(right)})"

    def formula(self, formula):
        """Each operator gets one of its spellings at random."""
        match formula:
            case ("within", cycles, operand):
                return f"(eventually within {cycles} ({self.formula(operand)}))"
            case (operator, *operands) if operator in (*TEMPORAL, *CONNECTIVES, "!"):
                *left, right = map(self.formula, operands)
                spelling = self.rng.choice([operator, *SPELLINGS[operator]])
                return f"({' '.join([*left, spelling, right])})"
        return self.text(formula)

    def _parts(self, letter, side, state, turns):
        """A side of a rule, by name. A run of equal parts may become a loop."""
        parts, rng = [f"{name} = {self.text(each)}" for name, each in state], self.rng
        for each, numbers in _runs(side, is_joined=not turns):
            name = f"{letter}{{({numbers[0]} + r) mod {len(side)}}}" if turns else None
            if each != "*" or rng.random() < 0.2:
                parts.append(_repeated(letter, numbers, f"= {self.text(each)}", name))
        rng.shuffle(parts)
        return f"({', '.join(parts)})"

    def _side(self, letter, side, state, turns):
        if state or turns or (self.by_name and self.rng.random() < 0.8):
            return self._parts(letter, side, state, turns)
        return f"({', '.join(map(self.text, side))})"

    def _results(self, rule):
        """By name, an `if` that may write nothing can choose between two sets of parts."""
        for n, result in enumerate(rule.results):
            if self.by_name and isinstance(result, tuple) and result[::3] == ("if", "*"):
                yes, no = (
                    self._side("o", (*rule.results[:n], each, *rule.results[n + 1 :]), rule.sets, 0)
                    for each in result[2:]
                )
                return f"if {self.text(result[1])} then {yes} else {no}"
        return self._side("o", rule.results, rule.sets, rule.turns)

    def rule(self, rule):
        patterns = self._side("i", rule.patterns, rule.matches, rule.turns)
        guard = "" if rule.guard is None else f" when {self.text(rule.guard)}"
        loop = f" for r = 0 to {rule.turns - 1}" * bool(rule.turns)
        return f"{'unfair ' * rule.unfair}{patterns}{guard} -> {self._results(rule)}{loop}"

    def variable(self, name, type_, initial):
        start = f" initially {self.text(literal(type_, initial))}" * (any(initial) or self.flip())
        return f"{name} :: {self.type(type_)}{start}"

    def _clauses_of(self, kind, clauses):
        if len(clauses) == 2 and self.by_name:
            return [f"{kind} {self.text(('if', ('==', 'j', 0), *clauses))} for j = 0 to 1;"]
        return [f"{kind} {self.text(clause)};" for clause in clauses]

    def _body(self, box, wires):
        parameters, lines = {value: name for name, value in box.arguments}, []
        for word, numbers in (("in", box.inputs), ("out", box.outputs)):
            ports = [
                _repeated(word[0], run, f":: {parameters.get(type_) or self.type(type_)}")
                for type_, run in _runs([wires[n].type for n in numbers], self.by_name)
            ]
            lines += [f"{word} ({', '.join(ports)})"] * bool(ports)
        state = [self.variable(*each) for each in box.state]
        lines += [f"state ({', '.join(state)})"] * bool(state)
        lines += [*self._clauses_of("pre", box.pre), *self._clauses_of("post", box.post)]
        rules = "\n  | ".join(map(self.rule, box.rules))
        return "\n".join([*lines, f"{'fair' if box.fair else 'match'} {rules};"])

    def box(self, box, name, wires):
        if box.part:
            count = [max(len(box.inputs), len(box.outputs))] * (box.part != "Lossy")
            values = ", ".join(map(self.argument, [*count, wires[box.inputs[0]].type]))
            return f"instantiate std.{box.part} ({values}) as {name};"
        if not box.template:
            return f"box {name} {self._body(box, wires)}"
        head = f"template {box.template} ({', '.join(name for name, _ in box.arguments)})"
        template = self.share(box.template, lambda: f"{head} {self._body(box, wires)}")
        values = ", ".join(self.argument(value) for _, value in box.arguments)
        return f"instantiate {template} ({values}) as {name};"

    def argument(self, value):
        if isinstance(value, int):
            return self.text(value)
        if self.flip() or repr(value) in self.parameters:
            return self.type(value)
        name = self.type(value).title().replace(" ", "")
        return self.share(name, lambda: f"type {name} = {self.type(value)};")


def _runs(items, is_joined):
    """Each item with its numbers: those of a run of equal ones, if they are to be joined."""
    groups = groupby(enumerate(items), lambda pair: repr(pair[1]) if is_joined else pair[0])
    return [(run[0][1], [n for n, _ in run]) for run in (list(each) for _, each in groups)]


def _repeated(letter, numbers, rest, name=None):
    if len(numbers) == 1:
        return f"{name or f'{letter}{numbers[0]}'} {rest}"
    return f"{letter}{{j}} {rest} for j = {numbers[0]} to {numbers[-1]}"
