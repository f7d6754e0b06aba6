"""A Netlist as the text of a module."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from humec.ir import TRUE, Term
from humec_verilog.expressions import BREAK, Expression, expression, needs_name
from humec_verilog.netlist import (
    GLOBALS,
    PROBE,
    SUMMARIES,
    Heading,
    Key,
    Line,
    Netlist,
    Pin,
    Update,
)
from humec_verilog.syntax import bits, comment, indented, number, sized

_COLUMNS = 96
_LONGEST_OPERAND = 72
_LONGEST_REPEATED = 44
_DEEPEST = 48
"""Tools parse by recursion."""


class Printed:
    """`body` is all that follows the module's name. `state` has the registers that are left."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._uses: Counter[Term] = Counter()
        self._read: dict[Term, set[tuple[int, int]]] = defaultdict(set)
        self._texts: dict[Term, Expression] = {}
        self._depths: Counter[Term] = Counter()
        self._named: dict[Term, str] = {}
        self._lines: list[tuple[str, str]] = []
        self._guard = ""
        self._constants = set(netlist.constants.values())
        self._trace()
        self.pins = self._pins()
        self.state = [each for each in (*netlist.registers, *netlist.depths) if each in self._uses]
        self.depths = netlist.depths
        self.body = "\n".join([" (", *indented(self._ports()), ");", *indented(self._body())])

    def _terms(self, item: Line | Update) -> Iterable[Term]:
        if isinstance(item, Line):
            return item.terms
        return [each for each in (item.condition, item.at, item.value, item.enable) if each]

    def _trace(self) -> None:
        """Find what the outputs depend on, how often each term is read, and in which bits."""
        netlist, drivers = self._netlist, defaultdict[Term | None, list[Term]](list)
        for item in netlist.items:
            if not isinstance(item, Heading):
                drivers[item.target] += self._terms(item)
                drivers[item.target] += [netlist.clk] * isinstance(item, Update)
        for register in netlist.resets:
            drivers[register] += [netlist.clk, netlist.rst]
        roots = [*drivers[None], *(pin.signal for pin in netlist.pins if pin.is_output)]
        self._uses.update(netlist.nets)  # They are declared, so they must be driven.
        roots += [term for net in netlist.nets for term in drivers[net]]
        stack = [(term, 0, term.width) for term in roots]
        while stack:
            term, low, width = stack.pop()
            self._read[term].add((low, low + width))
            self._uses[term] += 1
            if self._uses[term] > 1:
                continue
            if term.op == "slice":
                stack.append((term.args[0], term.value, term.width))
            else:
                stack += [(each, 0, each.width) for each in term.args or drivers.get(term, ())]

    def _pins(self) -> list[Pin]:
        netlist = self._netlist
        own = {*(pin.signal for pin in netlist.pins), *netlist.nets}
        signals = zip(GLOBALS, (netlist.clk, netlist.rst, netlist.step), strict=True)
        shared = [Pin(Key(k), s, False) for k, s in signals if s in self._uses and s not in own]
        # A list of ports must not end in one that may be left out.
        return shared + sorted(
            netlist.pins, key=lambda pin: (pin.key.kind in SUMMARIES, pin.is_probe)
        )

    def _ports(self) -> list[str]:
        lines = []
        for pin in self.pins:
            text = "output" if pin.is_output else "input "
            text += f" wire {sized(pin.signal.value, pin.signal.width)}"
            text += "" if pin is self.pins[-1] else ","
            lines.append((PROBE if pin.is_probe else "", _noted(text, pin.note)))
        return guarded(lines)

    def _body(self) -> list[str]:
        netlist, heading = self._netlist, None
        blocks: dict[tuple[bool, Term | None], list[tuple[str, str]]] = defaultdict(list)
        for (_, value), name in netlist.constants.items():
            if name in self._uses:
                declared = f"[{name.width - 1}:0] {name.value}"
                self._lines.append(
                    ("", f"localparam {declared} = {number(value.value, name.width)};")
                )
        for item in netlist.items:
            if isinstance(item, Heading):
                heading = item.text
            elif item.target is None or item.target in self._uses:
                start = len(self._lines)
                self._guard = item.guard if isinstance(item, Line) else ""
                if isinstance(item, Update):
                    blocks[item.target in netlist.resets, item.enable].append(self._update(item))
                else:
                    self._line(item)
                if heading and len(self._lines) > start:
                    guard = self._lines[start][0]
                    # Only the first line may start with a word, or it could be a directive.
                    lines = textwrap.wrap(heading, _COLUMNS, subsequent_indent="| ")
                    self._lines[start:start] = [("", ""), *((guard, comment(x)) for x in lines)]
                    heading = None
        lines = guarded(self._lines)
        updated = {item.target for item in netlist.items if isinstance(item, Update)}
        if any(each in netlist.resets and each not in updated for each in self.state):
            blocks.setdefault((True, None), [])
        for (has_reset, enable), updates in blocks.items():
            lines += ["", *self._always(has_reset, enable, updates)]
        if unused := list(self._unused()):
            lines += ["", "// Bits that nothing reads."]
            lines += wrapped(f"wire {netlist.unused} = &{{1'b0, {', '.join(unused)}}};")
        return lines[lines[:1] == [""] :]

    def _line(self, line: Line) -> None:
        owner = line.target.value if line.target else "check"
        texts = [self._expression(each, owner, line.is_alias).text for each in line.terms]
        text = line.form.format(*texts)
        if line.is_alias and not self._is_cheap(line.terms[0]):
            self._texts[line.terms[0]], self._depths[line.terms[0]] = Expression(owner), 0
        *most, last = [
            piece
            for each in text.split("\n")
            for piece in ([each] if each.startswith("//") else wrapped(each))
        ]
        self._lines += [(line.guard, each) for each in (*most, _noted(last, line.note))]

    def _update(self, update: Update) -> tuple[str, str]:
        name = update.target.value
        owner = f"{name.removesuffix('_q')}_next"
        at = f"[{self._expression(update.at, owner).text}]" if update.at else ""
        condition = (
            "" if update.condition is TRUE else self._expression(update.condition, owner).text
        )
        return condition, f"{name}{at} <= {self._expression(update.value, owner).text};"

    def _always(
        self, has_reset: bool, enable: Term | None, updates: list[tuple[str, str]]
    ) -> list[str]:
        body = []
        for condition, group in groupby(updates, lambda each: each[0]):
            texts = [text for _, text in group]
            if condition and len(texts) == 1:
                body += wrapped(f"if ({condition}) {texts[0]}")
                continue
            lines = [line for text in texts for line in wrapped(text)]
            body += (
                [*wrapped(f"if ({condition}) begin"), *indented(lines), "end"]
                if condition
                else lines
            )
        opening = f"if ({enable.value}) begin" if enable else "begin"
        if not (has_reset or enable):
            return ["always @(posedge clk) begin", *indented(body), "end"]
        if not has_reset:
            return ["always @(posedge clk)", *indented([opening, *indented(body), "end"])]
        enables = {
            each.target: each.enable for each in self._netlist.items if isinstance(each, Update)
        }
        resets = [
            line
            for register, start in self._netlist.resets.items()
            if register in self._uses and enables.get(register) is enable
            for line in wrapped(f"{register.value} <= {start};")
        ]
        rest = [f"end else {opening}", *indented(body)] if body else []
        return [
            "always @(posedge clk)",
            *indented(["if (rst) begin", *indented(resets), *rest, "end"]),
        ]

    def _expression(self, root: Term, owner: str, is_alias: bool = False) -> Expression:
        """A part that is shared or long gets a wire of its own, named after its `owner`."""
        texts, stack = self._texts, [root]
        while stack:
            term = stack[-1]
            if waiting := [each for each in term.args if each not in texts]:
                stack += reversed(waiting)
            elif stack.pop() not in texts:
                texts[term] = self._operation(term, owner)
                is_shared = self._uses[term] > 1 and not self._is_cheap(term)
                if is_shared and not (is_alias and term is root):
                    self._name(term, owner)
        return texts[root]

    def _is_cheap(self, term: Term) -> bool:
        """Whether it reads better written out each time."""
        if not term.args or self._read[term] != {(0, term.width)}:
            return not term.args
        is_simple = term.width == 1 or term.op in ("not", "zext") or term.args[-1].op == "const"
        return term.op == "slice" or (
            is_simple and len(self._texts[term].text) <= _LONGEST_REPEATED
        )

    def _operation(self, term: Term, owner: str) -> Expression:
        if not term.args:
            return Expression(term.value if term.op == "var" else number(term.value, term.width))
        for position, each in enumerate(term.args):
            is_chain = each.op == term.op and (term.op != "ite" or position == 2)
            is_long = len(self._texts[each].text) > _LONGEST_OPERAND and not is_chain
            is_wanted = needs_name(term, position) or is_long or self._depths[each] >= _DEEPEST
            if is_wanted and each.args and not self._texts[each].text.isidentifier():
                self._name(each, owner)
        self._depths[term] = max(self._depths[each] for each in term.args) + (term.op != "slice")
        args = term.args[::-1] if term.op == "eq" and term.args[0] in self._constants else term.args
        return expression(term, [self._texts[each] for each in args])

    def _name(self, term: Term, owner: str) -> None:
        name = self._named[term] = self._netlist.names.new(f"{owner}_part")
        text = f"wire {sized(name, term.width)} = {self._texts[term].text};"
        self._lines += [(self._guard, line) for line in wrapped(text)]
        self._texts[term], self._depths[term] = Expression(name), 0

    def _unused(self) -> Iterator[str]:
        signals = [pin.signal for pin in self.pins if not pin.is_output] + self._netlist.nets
        signals += [term for term in self._texts if term.op == "var"]
        for term, name in ({each: each.value for each in signals} | self._named).items():
            start = 0
            for low, high in [*sorted(self._read[term]), (term.width, term.width)]:
                if low > start:
                    yield name if low - start == term.width else bits(name, start, low - start)
                start = max(start, high)


def _noted(text: str, note: str) -> str:
    return f"{text}  {comment(note)}" if note else text


def guarded(lines: Iterable[tuple[str, str]]) -> list[str]:
    """Each line comes with the directive that it is under, if any."""
    result: list[str] = []
    for guard, group in groupby(lines, lambda each: each[0]):
        texts = [text for _, text in group]
        result += [guard, *texts, "`endif"] if guard else texts
    return result


def wrapped(text: str) -> list[str]:
    """Break between the arms of a `?:`, and else after a comma or a loose operator."""
    if len(text) <= _COLUMNS:
        return [text.replace(BREAK, " ")]
    lines: list[str] = []
    for arm in text.split(BREAK):
        first, *pieces = re.split(r"(?:(?<=[,?:&|^+])|(?<= =)|(?<= <=)) ", arm)
        lines.append(f"    {first}" if lines else first)
        for piece in pieces:
            if len(lines[-1]) + len(piece) < _COLUMNS:
                lines[-1] += f" {piece}"
            else:
                lines.append(f"    {piece}")
    return lines
