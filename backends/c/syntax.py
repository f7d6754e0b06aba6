"""C's names, literals, comments and blocks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from humec._source.diagnostic import UsageError

from ..simulation.text import indented

# The keywords of C and of C++, in which test benches are often written, and common macros.
_RESERVED = re.compile(
    r"""alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|compl
    |concept|const|consteval|constexpr|constinit|continue|co_await|co_return|co_yield|decltype
    |default|delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline
    |int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected
    |public|register|requires|restrict|return|short|signed|sizeof|static|static_assert|struct|switch
    |template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union
    |unsigned|using|virtual|void|volatile|while|xor|xor_eq|\w+_cast|\w+_t
    |errno|stdin|stdout|stderr|linux|unix|i386|mips|sun|complex|imaginary|noreturn|math_errhandling
    |[A-Z][A-Z0-9_]+|[LP]_[a-z]+|(PRI|SCN)\w+""",
    re.VERBOSE,
)
_PLAIN = {code: chr(code) for code in range(32, 127)}
# A question mark could start a trigraph.
_ESCAPED = _PLAIN | {ord(each): "\\" + each for each in '\\"?'} | {10: "\\n", 9: "\\t"}


class Names:
    """Gives out distinct identifiers that are like the user's names."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._counts = dict.fromkeys(taken, 1)

    def new(self, *words: str) -> str:
        stem = _identifier("_".join(words))
        return self.unique(f"{stem}_" if _RESERVED.fullmatch(stem) else stem)

    def unique(self, stem: str) -> str:
        name = stem
        while name in self._counts:
            self._counts[stem] += 1
            name = f"{stem}_v{self._counts[stem]}"
        self._counts[name] = 1
        return name


def _identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", text.replace("'", "_next")).strip("_")
    return name if name[:1].isalpha() else f"v{name}"


def joined(*words: str) -> str:
    return _identifier("_".join(words))


def prefix_for(given: str, stem: str) -> str:
    """Names that start with `hume_` are the run-time's."""
    prefix = given or _identifier(stem)
    is_ours = prefix.lower().partition("_")[0] == "hume"
    if given and (is_ours or _identifier(given) != given):
        raise UsageError(
            f"the option `prefix` takes words of letters and digits, joined by `_`, and the first"
            f" must start with a letter and not be `hume`; `{given}` is not of that form"
        )
    return f"my_{prefix}" if is_ours else prefix


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def string(text: str) -> str:
    return '"' + "".join([_ESCAPED.get(byte) or f"\\{byte:03o}" for byte in utf8(text)]) + '"'


def number(value: int) -> str:
    return str(value) if value < 1 << 15 else f"{value:#x}u"


def comment(text: str) -> str:
    plain = "".join([_PLAIN.get(ord(each), " ") for each in text])
    return f"/* {re.sub(r'(?<=[*])(?=/)|(?<=/)(?=[*])|(?<=[?])(?=[?])', ' ', plain)} */"


def bare(text: str) -> str:
    """An expression without the brackets, if any, that are around the whole of it."""
    return text[1:-1] if text[0] == "(" and text[-1] == ")" else text


def when(tests: Sequence[str], body: list[str]) -> list[str]:
    if not (tests and body):
        return body
    head = f"if ({bare(tests[0]) if len(tests) == 1 else ' && '.join(tests)})"
    is_simple = len(body) == 1 and not body[0].startswith("if ") and len(head + body[0]) < 88
    return [f"{head} {body[0]}"] if is_simple else [f"{head} {{", *indented(body), "}"]


def function(head: str, body: list[str], parameters: Iterable[str] = ()) -> list[str]:
    """Any of `parameters` that the body does not use is marked so."""
    text = "\n".join(line for line in body if not line.lstrip().startswith("/*"))
    unused = [f"(void){p};" for p in parameters if not re.search(rf"[ (&!\[]{p}->", f" {text}")]
    return [head, "{", *indented([*unused, *body]), "}", ""]


def braced(head: str, items: Iterable[str]) -> list[str]:
    """The definition of an array, in lines of moderate length."""
    lines = [f"{head} = {{"]
    for item in items:
        if len(lines[-1]) + len(item) > 94:
            lines.append("    ")
        lines[-1] += f"{item}, "
    return [*map(str.rstrip, lines[:-1]), lines[-1].removesuffix(", ") + "};"]
