"""Verilog's names, literals and comments."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from humec import Span
from humec.ir import Network

LONGEST_NAME = 200

# Those of Verilog-2005, then those that Icarus and Yosys add.
_KEYWORDS = """
always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config deassign
default defparam design disable edge else end endcase endconfig endfunction endgenerate endmodule
endprimitive endspecify endtable endtask event for force forever fork function generate genvar
highz0 highz1 if ifnone incdir include initial inout input instance integer join large liblist
library localparam macromodule medium module nand negedge nmos nor noshowcancelled not notif0
notif1 or output parameter pmos posedge primitive pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent rcmos real realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1
scalared showcancelled signed small specify specparam strong0 strong1 supply0 supply1 table task
time tran tranif0 tranif1 tri tri0 tri1 triand trior trireg unsigned use uwire vectored wait wand
weak0 weak1 while wire wor xnor xor
assert assume bind bool checker const cover endchecker eventually logic property rand restrict
s_eventually wone wreal
"""

# Many tools read a `.v` file as SystemVerilog.
_LATER_KEYWORDS = """
accept_on alias always_comb always_ff always_latch before bins binsof bit break byte chandle class
clocking constraint context continue covergroup coverpoint cross dist do endclass endclocking
endgroup endinterface endpackage endprogram endproperty endsequence enum expect export extends
extern final first_match foreach forkjoin global iff ignore_bins illegal_bins implements implies
import inside int interconnect interface intersect join_any join_none let local longint mailbox
matches modport nettype new nexttime null package packed priority process program protected pure
randc randcase randsequence ref reject_on return s_always s_nexttime s_until s_until_with semaphore
sequence shortint shortreal soft solve static string strong struct super sync_accept_on
sync_reject_on tagged this throughout timeprecision timeunit type typedef union unique unique0 until
until_with untyped var virtual void wait_order weak wildcard with within
"""
_RESERVED = frozenset((_KEYWORDS + _LATER_KEYWORDS).split())
_LONGEST_QUOTE = 240
_WIDEST_LITERAL = 4096


def is_identifier(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)) and name not in _KEYWORDS.split()


def identifier(words: str) -> str:
    """A user's words in the characters of a Verilog name."""
    words = re.sub("['′’]", "_next", words)
    words = re.sub(r"[^\x00-\x7f]", lambda found: f"u{ord(found[0]):04x}", words)
    name = re.sub(r"\W+", "_", words).strip("_")[:LONGEST_NAME] or "x"
    return f"_{name}" if name[0].isdigit() else name


class Names:
    """Gives out each name once, and never a keyword."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._clashes: dict[str, int] = {}

    def stem(self, words: str, *suffixes: str) -> str:
        stem = wanted = identifier(words)
        while any(stem + each in self._taken or stem + each in _RESERVED for each in suffixes):
            self._clashes[wanted] = self._clashes.get(wanted, 1) + 1
            stem = f"{wanted}_{self._clashes[wanted]}"
        self._taken.update(stem + suffix for suffix in suffixes)
        return stem

    def new(self, words: str, suffix: str = "") -> str:
        return self.stem(words, suffix) + suffix


def number(value: int, width: int) -> str:
    if width > _WIDEST_LITERAL and value:  # Tools limit the length of a token.
        low = width // 2
        return joined([number(value >> low, width - low), number(value % (1 << low), low)])
    return (
        f"1'b{value}"
        if width == 1
        else f"{width}'d{value}"
        if value < 1024
        else f"{width}'h{value:x}"
    )


def string(text: str) -> str:
    """A literal with the text's UTF-8 bytes."""
    plain = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\`' else f"\\{byte:03o}"
        for byte in text.encode()
    )
    return '"' + "".join(plain).replace("\\012", "\\n") + '"'


def sized(name: str, width: int) -> str:
    return name if width == 1 else f"[{width - 1}:0] {name}"


def bits(name: str, low: int, width: int) -> str:
    return f"{name}[{low}]" if width == 1 else f"{name}[{low + width - 1}:{low}]"


def joined(parts: Sequence[str]) -> str:
    """A concatenation, with the first part in the highest bits."""
    return parts[0] if len(parts) == 1 else "{" + ", ".join(parts) + "}"


def indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return [line if line[:1] in ("", "`") else "  " * levels + line for line in lines]


def comment(text: str) -> str:
    """Start `text` with words of our own, or a tool could take a user's for a directive."""
    return "// " + "".join(each if each.isprintable() else "?" for each in text).rstrip("\\")


def quoted(network: Network, span: Span) -> str:
    return f"{place(network, span)}: {network.source.excerpt(span, _LONGEST_QUOTE)}"


def place(network: Network, span: Span) -> str:
    """The file and line, without the folder, so that the output is the same on any machine."""
    file, _ = network.source.locate(span.start)
    return f"{PurePath(file.name).name}:{network.source.position(span.start)[0]}"
