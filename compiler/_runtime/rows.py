"""Splitting lines into literals, whether a person typed them or a spreadsheet saved them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_letters, digits

from .values import CHARACTER, BadCell, Shape, literal_counts, quoted

_CHARACTER = CHARACTER.replace("(", "(?:", 1)
TOKEN = re.compile(_CHARACTER + r"|[^\s,()\[\]{}<>\ufeff]+")
"""A literal, where the text is not in rows."""
LEXEME = re.compile(rf"""'""'|{_CHARACTER}|[^\s,;"()\[\]{{}}<>\ufeff]+|[,;"()\[\]{{}}<>]""")
PUNCTUATION_TO_SPACES = bytes.maketrans(b",;()[]{}<>", b" " * 10)
_TO_ROUND_BRACKETS = bytes.maketrans(b"[{<]}>", b"((()))")
_NOT_PUNCTUATION = f"{ascii_letters}{digits}-+_ \r\n".encode()
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}<>\n"))
_THOUSANDS = re.compile(rb"[0-9] [0-9]{3}")
_SEP_DIRECTIVE = re.compile(r'"?sep=([,;\t ])"?[\s,;]*', re.IGNORECASE)
_WITH_COMMA = re.compile(r"[-−+]?[0-9.]+,[0-9][0-9,.]*")
_WITH_SPACE = re.compile(r'[-−+]?[1-9][0-9]{0,2}(?: [0-9]{3})+(?= *(?:[,;"\t]|$))')
_WITH_NO_BREAK_SPACE = re.compile(
    r"[-−+]?[1-9][0-9]{0,2}(?:[\u00a0\u2009\u202f][0-9]{3})+(?![0-9])"
)
_ACCOUNTING_NEGATIVE = re.compile(r'(?:^|(?<=[,;\t]))[ "]*\(([0-9]+)\)[ "]*(?=[,;\t]|$)')
_STRAY_QUOTE = re.compile(r'(?<=[^\s,;(\[{<])"(?=[^\s,;)\]}>])')


def is_plain(lines: bytes) -> bool:
    """Whether whole lines of ASCII can be split just by turning punctuation into spaces."""
    punctuation = lines.translate(None, _NOT_PUNCTUATION)
    if not punctuation:
        return True
    separators = punctuation.translate(None, b"()[]{}<>")
    if separators:
        if separators[0] not in b",;\t" or separators.strip(separators[:1]):
            return False
        if b" " in lines and _THOUSANDS.search(lines):
            return False
        outline = (b"\n" + lines).translate(None, b" \r").replace(separators[:1], b",")
        if b",," in outline or b"\n," in outline or b",\n" in outline:
            return False
    brackets = punctuation.translate(_TO_ROUND_BRACKETS)
    return brackets.count(b"(") == brackets.count(b")")


class Rows:
    """Gives each line's literals, with a `BadCell` in place of what must not be guessed at.

    A full row has a value of each of `shapes`, the types of the streams that share the text.
    """

    def __init__(self, shapes: Sequence[Shape]) -> None:
        counts = [literal_counts(shape) for shape in shapes]
        self._fewest, self._most = sum(n for n, _ in counts), sum(n for _, n in counts)
        self._is_signed = any(map(_has_sign, shapes))
        self.count = 0
        """The rows met so far, leaving out blank ones."""
        self._declares_cells = False
        self._is_after_empty_row = False
        self._depth = 0
        self._start_row()

    def _start_row(self) -> None:
        self._is_begun = self._has_semicolons = self._is_quoted = False
        self._is_filled = self._depth > 0  # Between brackets, a line end is only white space.
        self._literals, self._cell = 0, 1
        self._empty: list[int] = []
        """The first and the latest of the empty cells since the last literal."""

    def are_plain(self, lines: bytes, are_bare: bool) -> bool:
        """Whether `split` would find nothing unusual in these next lines, and need not see them.

        Lines that are known to be bare have no punctuation.
        """
        is_wary = self._declares_cells or self._is_after_empty_row or self._is_begun or self._depth
        if is_wary or self.count < 2 or not (are_bare or is_plain(lines)):
            return False
        if not any(bracket in lines for bracket in b"([{<"):
            return True
        outlines = lines.translate(_TO_ROUND_BRACKETS, _NOT_BRACKETS).split(b"\n")
        return all(each.count(b"(") == each.count(b")") for each in set(outlines)) and not (
            self._is_signed and re.search(rb"\([0-9]+\)", lines)
        )

    def split(self, piece: str, ends_row: bool) -> list[str]:
        """A long line may come in pieces, each cut between two literals."""
        is_whole = ends_row and not self._is_begun
        negatives = self._negatives(piece) if self._is_signed and "(" in piece else set()
        needs_scan = self._declares_cells or negatives or self._is_after_empty_row
        if is_whole and not needs_scan and piece.isascii():
            text = piece.encode()
            if piece[-1:] == "\n" and not self._depth and is_plain(text):
                literals = text.translate(PUNCTUATION_TO_SPACES).decode().split()
                self.count += bool(literals)
                return literals
        if is_whole and not self.count and (declared := _SEP_DIRECTIVE.fullmatch(piece)):
            self._declares_cells = declared[1] in ";\t"
            return []
        was_blank = not self._literals
        literals = self._scan(piece, negatives)
        self._is_begun = True
        self.count += was_blank and bool(self._literals)
        if ends_row:
            literals += self._ending()
            self._start_row()
        return literals

    def _negatives(self, piece: str) -> set[int]:
        """Where cells such as `(5)` stand among bare ones, as accountants write -5."""
        found = {each.start(1) for each in _ACCOUNTING_NEGATIVE.finditer(piece)}
        return (
            found if found and len(TOKEN.findall(piece.replace(";", " "))) > len(found) else set()
        )

    def _scan(self, piece: str, negatives: set[int]) -> list[str]:
        lexemes = list(LEXEME.finditer(piece))
        texts = [each[0] for each in lexemes]
        self._has_semicolons |= ";" in texts
        # Beside a comma or between brackets, a tab is only white space.
        has_tabs = "\t" in piece and not self._depth and not re.search(r"[,;]\s|\s[,;]", piece)
        cells = re.split(r"(?<!')\t|\t(?!')", piece) if has_tabs else []
        filled = sum(bool(cell.strip(' "\n')) for cell in cells)
        is_table = self._has_semicolons or self._declares_cells
        is_table |= filled > 1 and self._fills_whole_rows(filled)
        has_commas = texts.count(",") + 1 == self._most > 1
        found: list[str] = []
        for number, (lexeme, text) in enumerate(zip(lexemes, texts, strict=True)):
            if text == '"':
                if _STRAY_QUOTE.match(piece, lexeme.start()):
                    found[-1:] = [BadCell("a quote in the middle of a cell")]
                if self._is_quoted and number and texts[number - 1] == '"':
                    self._note_empty()
                self._is_quoted = not self._is_quoted
            elif text in ",;":
                if not self._is_filled:
                    self._note_empty()
                self._is_filled = False
                self._cell += 1
            elif text in "([{<)]}>":
                self._depth = self._depth + 1 if text in "([{<" else max(0, self._depth - 1)
                self._is_filled = True
            else:
                if self._is_after_empty_row:
                    found.append(
                        BadCell("a row of empty cells above this one; fill it in or delete it")
                    )
                if self._empty:
                    found.append(_empty_cell(self._empty[0]))
                if self._depth == 1 and lexeme.start() in negatives:
                    found.append(
                        BadCell(f"'({text})', which may be negative; write -{text} or {text}")
                    )
                patterns = [_WITH_NO_BREAK_SPACE]
                if not self._depth and (is_table or self._is_quoted):
                    patterns += _WITH_COMMA, _WITH_SPACE
                elif not self._depth and has_commas and not self._is_filled:
                    patterns.append(_WITH_SPACE)
                for pattern in patterns:
                    if number_like := pattern.match(piece, lexeme.start()):
                        found.append(_ambiguous(number_like[0]))
                found.append("'\"'" if text == "'\"\"'" else text)
                self._is_filled = True
                self._literals += 1
        if filled and self._cell == 1 and not self._depth:
            self._flag_empty_cells(cells, found)
        return found

    def _note_empty(self) -> None:
        self._empty = [*self._empty[:1], self._cell]

    def _fills_whole_rows(self, literals: int) -> bool:
        """Whether so many literals can be some number of full rows."""
        return -(-literals // self._most) * self._fewest <= literals

    def _flag_empty_cells(self, cells: list[str], found: list[str]) -> None:
        """Tabs also indent and align, so spare ones pass in a row that lacks nothing."""
        filled = [bool(cell.strip(' "\n')) for cell in cells]
        if all(filled) or self._fewest <= self._literals <= self._most:
            return
        first, end = filled.index(True), len(filled) - filled[::-1].index(True)
        if not all(filled[first:end]):
            empty = filled.index(False, first)
        elif self._is_short_by(filled.count(False)):
            empty = filled.index(False)
        else:
            return
        found.insert(
            sum(len(TOKEN.findall(cell)) for cell in cells[:empty]), _empty_cell(empty + 1)
        )

    def _is_short_by(self, spare: int) -> bool:
        """Whether the row is short, and that many empty cells are where the rest would be."""
        literals = self._literals
        return not self._fills_whole_rows(literals) and (
            spare > 1 or self._fills_whole_rows(literals + 1)
        )

    def _ending(self) -> list[str]:
        if self._is_quoted:
            return [BadCell("a quote that is not closed on its line")]
        if not self._literals:
            # Sheets often have empty rows before and after their data. `""` is one empty cell.
            self._is_after_empty_row |= bool(self._empty and self.count)
            return [_empty_cell(1)] if self._empty and self._cell == 1 else []
        if not self._is_filled:
            self._note_empty()
        if (
            self._empty
            and not self._depth
            and self._is_short_by(self._empty[-1] - self._empty[0] + 1)
        ):
            return [_empty_cell(self._empty[0])]
        return []


def _has_sign(shape: Shape) -> bool:
    return shape.kind == "int" or any(map(_has_sign, shape.items))


def _empty_cell(column: int) -> BadCell:
    return BadCell(f"an empty cell in column {column}; fill it in, or remove its separator")


def _ambiguous(text: str) -> BadCell:
    return BadCell(
        f"{quoted(text)}, which may be one number with a decimal comma or thousands separator; "
        "write a whole number in digits alone, or put brackets around several"
    )
