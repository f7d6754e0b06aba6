"""Reading the manual: its pages, and their code blocks, links and headings."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from support.paths import ROOT

PATTERNS = ["README.md", "docs/**/*.md", "examples/README.md", "plugins/*/README.md"]
PAGES = [path for pattern in PATTERNS for path in sorted(ROOT.glob(pattern))]
_SAVE_AS = re.compile(r"\bas\s+`([\w./-]+\.\w+)`:$")
_SOURCE_PATH = re.compile(
    r"(?:compiler|passes|backends|plugins|tests|tools|benchmarks|docs)/[\w./-]*"
)


class Block(NamedTuple):
    kind: str
    marks: dict[str, str]
    text: str
    heading: str
    place: str


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    found, heading, lead, previous = [], "", "", ""
    for token in _tokens(page):
        if token.type == "inline":
            lead = token.content
            heading = lead if previous == "heading_open" else heading
        elif token.type in ("fence", "code_block"):
            kind, *words = token.info.split() or [""]
            marks = dict(word.partition("=")[::2] for word in words)
            if named := _SAVE_AS.search(lead):
                marks.setdefault("file", named[1])
            place = f"{page.name}:{token.map[0] + 1}"
            found.append(Block(kind, marks, token.content, heading, place))
            lead = ""
        previous = token.type
    return found


def _inlines(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def links(page):
    return [
        each.attrs["href" if each.type == "link_open" else "src"]
        for each in _inlines(page)
        if each.type in ("link_open", "image")
    ]


def headings(page):
    tokens = _tokens(page)
    return [tokens[at + 1].content for at, each in enumerate(tokens) if each.type == "heading_open"]


def broken_links(page):
    broken = []
    for link in links(page):
        if re.match(r"\w+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in map(_anchor, headings(target))):
            broken.append(link)
    return broken


def missing_paths(page):
    """The code spans that name a file or folder of the source which is not there."""
    spans = [each.content for each in _inlines(page) if each.type == "code_inline"]
    return [
        span
        for span in spans
        if _SOURCE_PATH.fullmatch(span)
        and not any((base / span).exists() for base in (ROOT, page.parent))
    ]


def _anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
