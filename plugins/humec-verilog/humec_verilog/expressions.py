"""Terms as Verilog expressions.

The operands of a term have its width, or size themselves, so nesting never changes a width.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from humec.ir import Term
from humec_verilog.syntax import bits, number

BREAK = "\0"
"""A space between the arms of a chain of `?:`, where a long line is best broken."""

_INFIX = {"and": "&", "or": "|", "xor": "^", "add": "+", "sub": "-", "mul": "*"}
_INFIX |= {"shl": "<<", "lshr": ">>"}
_LOGICAL = {"and": "&&", "or": "||"}
_ASSOCIATIVE = ("&", "|", "^", "+", "&&", "||")
_OPPOSITE = {"==": "!=", "<": ">=", ">": "<=", ">=": "<"}
_COMPARISONS = {*_OPPOSITE, *_OPPOSITE.values()}
_WIDEST_AMOUNT = 31


class Expression(NamedTuple):
    """`sign` is the outermost operator, or empty if it needs no brackets as an operand."""

    text: str
    sign: str = ""
    opposite: Expression | None = None

    def operand(self, *bare: str) -> str:
        """With brackets, unless its sign is among `bare`."""
        if self.sign in ("", "{", "~", *bare):
            return self.text
        return f"({self.text.replace(BREAK, ' ')})"


def needs_name(term: Term, position: int) -> bool:
    """Whether Verilog selects bits from that argument, or the expression repeats it, or
    a tool might work it out at another width.
    """
    if term.op in ("shl", "lshr", "ashr"):
        return position == 1
    return term.op in ("slice", "sext", "udiv", "urem")


def expression(term: Term, operands: Sequence[Expression]) -> Expression:
    first, last, width = operands[0], operands[-1], term.width
    a, b = first.operand(), last.operand()
    match term.op:
        case "not":
            return first.opposite or Expression(("!" if width == 1 else "~") + a, "~")
        case "ite":
            test = first.operand(*_COMPARISONS, "&&", "||")
            return Expression(f"{test} ? {operands[1].operand()} :{BREAK}{last.operand('?')}", "?")
        case "eq":
            return _comparison(a, "==", b)
        case "ult" if _exceeds_largest(*term.args):  # Verilator stops at `>` here, with CMPCONST.
            return _comparison(b, ">=", number(term.args[0].value + 1, term.args[0].width))
        case "ult":
            return _comparison(b, ">", a) if term.args[0].op == "const" else _comparison(a, "<", b)
        case "slt":
            return _comparison(f"$signed({first.text})", "<", f"$signed({last.text})")
        case "udiv" | "urem":
            return _division(term, a, b)
        case "shl" | "lshr" | "ashr":
            return _shift(term, a, b)
        case "slice":
            return Expression(bits(a, term.value, width))
        case "zext":
            return _concatenation(Expression(number(0, width - term.args[0].width)), first)
        case "sext":
            narrow = term.args[0].width
            top = a if narrow == 1 else bits(a, narrow - 1, 1)
            return _concatenation(Expression(f"{{{width - narrow}{{{top}}}}}"), first)
        case "concat":
            return _concatenation(first, last)
        case "add" if term.args[1].op == "const" and term.args[1].value > 1 << (width - 1):
            return Expression(f"{a} - {number((1 << width) - term.args[1].value, width)}", "-")
    sign = _LOGICAL[term.op] if width == 1 and term.op in _LOGICAL else _INFIX[term.op]
    bare = [sign] if sign in _ASSOCIATIVE else []
    bare += _COMPARISONS if sign in _LOGICAL.values() else ()
    return Expression(f"{first.operand(*bare)} {sign} {last.operand(*bare)}", sign)


def _exceeds_largest(bound: Term, word: Term) -> bool:
    """Whether `bound < word` asks a widened word to be more than its own bits can hold."""
    is_widened = bound.op == "const" and word.op == "zext"
    return is_widened and bool(bound.value == (1 << word.args[0].width) - 1)


def _comparison(a: str, sign: str, b: str) -> Expression:
    return Expression(
        f"{a} {sign} {b}", sign, Expression(f"{a} {_OPPOSITE[sign]} {b}", _OPPOSITE[sign])
    )


def _concatenation(*parts: Expression) -> Expression:
    texts = [each.text[1:-1] if each.sign == "{" else each.operand() for each in parts]
    return Expression("{" + ", ".join(texts) + "}", "{")


def _division(term: Term, a: str, b: str) -> Expression:
    sign, width, divisor = "/" if term.op == "udiv" else "%", term.width, term.args[1]
    if divisor.op == "const" and divisor.value:
        return Expression(f"{a} {sign} {b}", sign)
    by_zero = f"~{number(0, width)}" if sign == "/" else a
    # Icarus 11 may give 0 for a wide word divided by 1.
    by_one = f"{b} == {number(1, width)} ? {a} : " if sign == "/" and width > 64 else ""
    return Expression(f"{b} == {number(0, width)} ? {by_zero} : {by_one}{a} {sign} {b}", "?")


def _shift(term: Term, a: str, b: str) -> Expression:
    amount, width = term.args[1], term.width
    if amount.op == "const":
        b = str(min(amount.value, width))
    elif amount.width > _WIDEST_AMOUNT:  # Tools read only the low bits of such an amount.
        enough = width.bit_length()
        is_too_far = f"{b} > {number(width, amount.width)}"
        b = f"({is_too_far} ? {number(width, enough)} : {bits(b, 0, enough)})"
    if term.op == "ashr":
        return Expression(f"$unsigned($signed({a}) >>> {b})")
    return Expression(f"{a} {_INFIX[term.op]} {b}", _INFIX[term.op])
