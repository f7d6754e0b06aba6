"""Each operation of a term, in C.

A word of up to 64 bits is an expression: an atom, a cast of one, or wholly inside one pair of
brackets. One of more than 32 bits has the type uint64_t. A wider word is a struct, which a call
fills in.
"""

from __future__ import annotations

from collections.abc import Sequence

from humec._ir.terms import Term

from .syntax import bare, number
from .types import NATIVE_WIDTH

_INFIX = {"and": "&", "or": "|", "xor": "^", "eq": "==", "ult": "<"}
_WRAPPING = {"add": "+", "sub": "-", "mul": "*"}
_SHIFTS = "shl", "lshr", "ashr"


def is_wide(term: Term) -> bool:
    return term.width > NATIVE_WIDTH


def register(width: int) -> str:
    """The type in which a word is worked out."""
    return "uint32_t" if width <= 32 else "uint64_t"


def _cast(text: str, width: int) -> str:
    if text.isdecimal() and width <= 32:
        return f"UINT32_C({text})"
    return f"(({register(width)}){text})"


def _mask(width: int) -> str:
    return "1" if width == 1 else f"{(1 << width) - 1:#x}u"


def _call(name: str, *arguments: object) -> str:
    return f"hume_{name}({', '.join(bare(str(each)) for each in arguments)})"


def _amount(term: Term, text: str, most: int) -> str:
    amount = term.args[1]
    if amount.op == "const":
        return str(min(amount.value, most))
    return _call("amount", f"{text}.limb", amount.width, most) if is_wide(amount) else text


def operands(term: Term) -> Sequence[Term]:
    """Those whose text the operation needs."""
    is_fixed = term.op in _SHIFTS and term.args[1].op == "const"
    return term.args[:1] if is_fixed else term.args


def expression(term: Term, args: Sequence[str]) -> str:
    """For a string, or a word of up to 64 bits."""
    op, width, first = term.op, term.width, term.args[0]
    a, b, mask = args[0], args[-1], _mask(width)
    if op == "ite":
        return f"({a} ? {args[1]} : {b})"
    if op == "join":
        return _call(op, "&s->heap", a, b)
    if op == "show":
        if term.value == "char":
            return _call("show_char", "&s->heap", a)
        name, word = ("wide_show", f"{a}.limb") if is_wide(first) else ("show", a)
        return _call(name, "&s->heap", word, first.width, int(term.value == "signed"))
    if is_wide(first):
        if op == "slice":
            return (
                f"({_cast(_call('bits', f'{a}.limb', first.width, term.value, 0), width)} & {mask})"
            )
        order = _call("compare", f"{a}.limb", f"{b}.limb", first.width, int(op == "slt"))
        return f"({order} {'==' if op == 'eq' else '<'} 0)"
    if op in _INFIX:
        return f"({a} {_INFIX[op]} {b})"
    # An operand may be a signed int, in which a product or a shift could overflow.
    promoted = _cast(a, width) if width <= 32 else a
    if op in _WRAPPING:
        return f"(({promoted if op == 'mul' else a} {_WRAPPING[op]} {b}) & {mask})"
    if op in _SHIFTS:
        amount = _amount(term, b, width)
        if term.args[1].op == "const" and int(amount) < width and op != "ashr":
            return f"(({promoted} << {amount}) & {mask})" if op == "shl" else f"({a} >> {amount})"
        return _cast(_call(op, a, amount, *([] if op == "lshr" else [width])), width)
    match op:
        case "not":
            return f"(!{a})" if width == 1 else f"({a} ^ {mask})"
        case "udiv":
            return _cast(_call("div", a, b, width), width)
        case "urem":
            return _cast(_call("rem", a, b), width)
        case "slt":
            return _call("less_signed", a, b, first.width)
        case "slice":
            moved = f"({a} >> {term.value})" if term.value else a
            return f"({_cast(moved, width) if width <= 32 < first.width else moved} & {mask})"
        case "zext":
            return a if width <= 16 else _cast(a, width)
        case "sext":
            return f"({_cast(_call('extend', a, first.width), width)} & {mask})"
        case "concat":
            return f"(({_cast(a, width)} << {term.args[1].width}) | {b})"
    raise ValueError(f"a Network has no `{op}` terms")


def _limbs(term: Term, text: str) -> str:
    if is_wide(term):
        return f"{text}.limb"
    if term.width <= 32:
        return f"(const uint32_t[]){{{bare(text)}}}"
    return f"(const uint32_t[]){{(uint32_t){text}, (uint32_t)((uint64_t){text} >> 32)}}"


def wide_statement(term: Term, args: Sequence[str], name: str) -> str:
    """Works out a wide word, other than an `ite`, into the struct `name`."""
    op, width, first, result = term.op, term.width, term.args[0], f"{name}.limb"
    a, b = _limbs(first, args[0]), _limbs(term.args[-1], args[-1])
    if op == "not":
        return _call("wide_not", result, a, width) + ";"
    if op == "concat":
        return _call("wide_concat", result, width, a, b, term.args[1].width) + ";"
    if op not in ("slice", "zext", "sext", *_SHIFTS):
        return _call(f"wide_{op}", result, a, b, width) + ";"
    low = number(term.value or 0)
    if op in _SHIFTS:
        amount = term.args[1]
        low = _amount(term, args[-1], width)
        if amount.op != "const" and not is_wide(amount):
            low = _call("amount", b, amount.width, width)
        low = f"-{low}" if op == "shl" else low
    is_signed = int(op in ("sext", "ashr"))
    return _call("wide_slice", result, width, a, first.width, low, is_signed) + ";"
