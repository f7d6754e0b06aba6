"""The bench's statements for reading and printing one value."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from humec.ir import (
    BOOL,
    CHAR,
    STRING,
    DataType,
    IntType,
    Term,
    TupleType,
    Type,
    VectorType,
    ordered,
)
from humec_verilog.lowering import Message, Text
from humec_verilog.module import Channel
from humec_verilog.syntax import bits, indented, number, string

_LONGEST_LITERAL = 200


def _parts(types: Sequence[Type], leaf: int) -> Iterator[tuple[Type, int]]:
    """The scalars and `data` values among some types, each with its first leaf."""
    for each in types:
        if isinstance(each, TupleType | VectorType):
            yield from _parts(each.items, leaf)
        else:
            yield each, leaf
        leaf += len(each.widths)


def _case(subject: str, arms: Mapping[str, list[str]]) -> list[str]:
    lines = []
    for label, body in arms.items():
        lines += [f"{label}: begin", *indented(body), "end"] if body else []
    return [f"case ({subject})", *indented(lines), "endcase"] if lines else []


def reading(channel: Channel, types: Sequence[Type], start: int = 0) -> list[str]:
    lines = []
    for type_, leaf in _parts(types, start):
        target = channel.leaf(leaf)
        if isinstance(type_, IntType):
            lines.append(f"read(NUMBER, {type_.width}, {int(type_.signed)}); {target} = scalar;")
        elif type_ == CHAR:
            lines.append(f"read(CHARACTER, 0, 0); {target} = scalar;")
        else:
            arms = {
                string(name): [f"{target} = {tag};", *reading(channel, fields, leaf + offset)]
                for tag, (name, fields, offset) in enumerate(_constructors(type_))
            }
            lines += [
                f"read(NAME, 0, {int(type_ == BOOL)});",
                *_case("token", {**arms, "default": ["refuse;"]}),
            ]
    return lines


def _constructors(type_: Type) -> Sequence[tuple[str, tuple[Type, ...], int]]:
    if type_ == BOOL:
        return [("false", (), 1), ("true", (), 1)]
    assert isinstance(type_, DataType)
    return type_.constructors


def literal_names(type_: Type) -> Iterator[str]:
    if isinstance(type_, DataType):
        yield from (each.name for each in type_.constructors)
    for inner in type_.inner_types():
        yield from literal_names(inner)


def literal_counts(types: Sequence[Type]) -> tuple[int, int]:
    """The fewest and the most literals that a value of each type is written with, in all."""
    fewest = most = 0
    for type_, _ in _parts(types, 0):
        constructors = type_.constructors if isinstance(type_, DataType) else ()
        counts = [literal_counts(each.fields) for each in constructors] or [(0, 0)]
        fewest += 1 + min(n for n, _ in counts)
        most += 1 + max(n for _, n in counts)
    return fewest, most


def write_text(text: str) -> str:
    calls = []
    for start in range(0, len(text), _LONGEST_LITERAL):
        piece = text[start : start + _LONGEST_LITERAL]
        form = string(piece.replace("%", "%%").replace("\0", "%c"))
        calls.append(f"$fwrite(sink, {form}{', nul' * piece.count(chr(0))});")
    return " ".join(calls)


def _show(value: str, style: str) -> str:
    if style == "char":
        return f"write_character({value});"
    return f'$fwrite(sink, "%0d", {f"$signed({value})" if style == "signed" else value});'


class Printer:
    """Prints the value on one output. Its statements call the `tasks` that it collects."""

    def __init__(self, channel: Channel, messages: Mapping[int, Message]) -> None:
        self._channel, self._messages = channel, messages
        self._serials = count()
        self.tasks: list[str] = []

    def statements(self, type_: Type) -> list[str]:
        return [
            "first = 1; together = 0;",
            *self._finding_text([type_], 0),
            *self._printing([type_], 0),
            'if (!together) $fwrite(sink, "\\n");',
        ]

    def _finding_text(self, types: Sequence[Type], start: int) -> list[str]:
        lines = []
        for type_, leaf in _parts(types, start):
            if type_ in (CHAR, STRING):
                return ["together = 1;"]
            if isinstance(type_, DataType):
                arms = {
                    str(tag): self._finding_text(fields, leaf + offset)
                    for tag, (_, fields, offset) in enumerate(type_.constructors)
                }
                lines += _case(self._channel.leaf(leaf), arms)
        return lines

    def _printing(self, types: Sequence[Type], start: int) -> list[str]:
        lines = []
        for type_, leaf in _parts(types, start):
            value = self._channel.leaf(leaf)
            if isinstance(type_, IntType):
                lines.append(f"gap; {_show(value, 'signed' if type_.signed else 'unsigned')}")
            elif type_ == CHAR:
                lines.append(_show(value, "char"))
            elif type_ == STRING:
                lines += self._message(self._messages[leaf], self._channel.lows[leaf])
            else:
                arms = {
                    str(tag): [write_text(name), *self._printing(fields, leaf + offset)]
                    for tag, (name, fields, offset) in enumerate(_constructors(type_))
                }
                lines += ["gap;", *_case(value, arms)]
        return lines

    def _bits(self, low: int, width: int) -> str:
        data = f"{self._channel.stem}_data"
        return data if width == self._channel.width else bits(data, low, width)

    def _message(self, message: Message, low: int) -> list[str]:
        arms = {str(rule): [self._text(text, low)] for rule, text in enumerate(message.texts)}
        return _case(self._bits(low + message.value_width, message.rule_width), arms)

    def _text(self, text: Text, low: int) -> str:
        """Parts can be shared many times over, so each compound one is a task."""
        code: dict[Term, str] = {}
        for term in ordered([text.term]):
            if term in text.places:
                code[term] = self._bits(low + text.places[term], term.width)
            elif term.op == "const":
                code[term] = number(term.value, term.width)
            elif term.op == "text":
                code[term] = write_text(term.value)
            elif term.op == "show":
                code[term] = _show(code[term.args[0]], term.value)
            elif term.width == 0:
                form = "{} {}" if term.op == "join" else "if ({}) begin {} end else begin {} end"
                name = f"{self._channel.stem}_text{next(self._serials)}"
                body = form.format(*(code[each] for each in term.args))
                self.tasks.append(f"task {name}; begin {body} end endtask")
                code[term] = f"{name};"
        return code[text.term]
