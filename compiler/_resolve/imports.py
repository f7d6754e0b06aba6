"""Finding and parsing the files of a program."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from .._source.diagnostic import CompileError, Label, UsageError, placed
from .._source.imports import STANDARD_LIBRARY, TOP
from .._source.reading import MAX_SOURCE_CHARACTERS, read_source
from .._source.source import Source, Span
from .._syntax import nodes
from .._syntax.limits import MAX_IMPORT_DEPTH
from .._syntax.parser import Tree, parse_partly
from .namespaces import Namespace, Namespaces

LIBRARY_PATH = Path(__file__).with_name("std.hume")


class Loader:
    """`tree` has the declarations of all the files, with spans in the main file's source map."""

    def __init__(self, source: Source, top: str | None = None) -> None:
        self.source = source
        self.namespaces = Namespaces(source)
        self.tree = Tree([], [], set())
        self.benches: list[nodes.Declaration] = []
        """What `import ... as` leaves out."""
        self.imports: list[nodes.Import] = []
        """Those of every file, which `tree` leaves out too."""
        self.top: nodes.Instance | None = None
        self._modules: dict[str, Namespace] = {}
        self._included: set[tuple[Namespace, str]] = set()
        self._aliases: dict[tuple[Namespace, str], Span] = {}
        self._open = [source]
        """The files on the way to the one being read."""
        self._add(source, self.namespaces.main)
        if top is not None:
            self._add_top(top)

    def _add(self, file: Source, namespace: Namespace) -> None:
        parse = self.source.imports.parse or parse_partly
        declarations, errors, skipped = parse(Source(file.name, file.text))
        self.tree.skipped.update(skipped)
        for code, message, _, labels, fix in errors:
            self.tree.errors.append(placed(code, message, file, _moved(labels, file), fix))
        for node in _shifted(declarations, file.start):
            if isinstance(node, nodes.Import):
                self.imports.append(node)
                try:
                    self._import(node, file, namespace)
                except CompileError as failure:
                    self.tree.errors.extend(failure.diagnostics)
                    self.tree.skipped.add(f"{node.alias.text}.*" if node.alias else "*")
            elif namespace is self.namespaces.main or isinstance(node, nodes.GLOBAL):
                self.tree.declarations.append(node)
            else:
                self.benches.append(node)

    def _error(
        self, code: str, message: str, *labels: Label, fix: str | None = None
    ) -> CompileError:
        return CompileError([placed(code, message, self.source, labels, fix)])

    def _import(self, node: nodes.Import, importer: Source, namespace: Namespace) -> None:
        imports = self.source.imports
        name = identity = STANDARD_LIBRARY
        if node.path is not None:
            identity = imports.identity(name := imports.name(importer.name, node.path))
            self._refuse_cycle(identity, node.span)
        if len(self._open) > MAX_IMPORT_DEPTH:
            message = f"imports are nested more than {MAX_IMPORT_DEPTH} deep"
            raise self._error("E0105", message, Label(node.span))
        if node.alias:
            namespace = self._bind(node.alias, identity, namespace)
        if (namespace, identity) not in self._included:
            self._included.add((namespace, identity))
            file = self._read(name, node)
            self.namespaces.add(file, namespace, identity)
            self._open.append(file)
            self._add(file, namespace)
            self._open.pop()

    def _refuse_cycle(self, identity: str, at: Span) -> None:
        names = [each.name for each in self._open]
        identities = [*map(self.source.imports.identity, names)]
        if identity in identities:
            cycle = names[identities.index(identity) :]
            message = f"these imports form a cycle: {' -> '.join([*cycle, cycle[0]])}"
            raise self._error(
                "E0221", message, Label(at), fix="move what they share to a file of its own"
            )

    def _bind(self, alias: nodes.Name, identity: str, importer: Namespace) -> Namespace:
        """The namespace of a file that is imported with `as`. All its importers share it."""
        if identity not in self._modules:
            name, taken = alias.text, {each.prefix for each in self._modules.values()}
            while f"{name}." in taken:
                name += "'"
            self._modules[identity] = Namespace(f"{name}.")
        module = self._modules[identity]
        first = self._aliases.setdefault((importer, alias.text), alias.span)
        if importer.aliases.setdefault(alias.text, module) is not module:
            labels = Label(alias.span), Label(first, "first declared here")
            raise self._error("E0202", f"the import `{alias.text}` is declared twice", *labels)
        return module

    def _read(self, name: str, node: nodes.Import) -> Source:
        if node.path is None:
            text = read_source(LIBRARY_PATH).text
        else:
            text = self.source.imports.text(name, lambda path: self._text(path, name, node))
        if _end(self.source.files[-1]) + len(text) > MAX_SOURCE_CHARACTERS:
            message = f"this program's files have more than {MAX_SOURCE_CHARACTERS:,} characters"
            raise self._error("E0105", message, Label(node.span))
        return self.source.add_file(name, text, node.span)

    def _text(self, path: str, name: str, node: nodes.Import) -> str:
        if not os.path.isfile(path):
            problem = "is not a plain file" if os.path.exists(path) else "does not exist"
            message = f"the imported file `{name}` {problem}"
            raise self._error("E0220", message, Label(node.span), fix=_fix(node.path or "", path))
        try:
            return read_source(path).text
        except CompileError as failure:
            ((code, message, unread, labels, fix),) = failure.diagnostics
            if not labels:
                message = message.replace("this file", f"the imported file `{name}`")
                raise self._error(code, message, Label(node.span)) from None
            file = self.source.add_file(name, unread.text, node.span)
            raise self._error(code, message, *_moved(labels, file), fix=fix) from None

    def _add_top(self, top: str) -> None:
        """The option is read as a file of its own, so that messages can point into it."""
        library = "import std;\n" * top.lstrip().startswith("std.")
        file = self.source.add_file("--top", f"{library}instantiate {top} as {TOP};")
        self.namespaces.add(file, self.namespaces.main, "--top")
        declarations, errors, _ = parse_partly(Source(file.name, file.text))
        if errors or len(declarations) != 1 + bool(library):
            cause = f": {errors[0].message}" if errors else ""
            wanted = 'a name and any arguments, as in --top "Fifo (word 8, 4)"'
            raise UsageError(f"--top takes {wanted}, not `{top}`{cause}")
        self._add(file, self.namespaces.main)
        instance = self.tree.declarations[-1]
        if not isinstance(instance, nodes.Instance) or instance.name.span.end < _end(file) - 1:
            raise UsageError(f"--top takes one network or template, not `{top}`")
        self.top = instance


def _fix(written: str, path: str) -> str:
    if os.path.isfile(path + ".hume"):
        return f'write `import "{written}.hume"`'
    if written in ("std", "std.hume"):
        return "for the standard library, write `import std;`"
    if "\\" in written:
        return "separate folders with `/`"
    return "a path is relative to the file that imports it"


def _moved(labels: Iterable[Label], file: Source) -> list[Label]:
    return [Label(span.shifted(file.start), text) for span, text in labels]


def _end(file: Source) -> int:
    return file.start + len(file.text)


def _shifted(declarations: list[nodes.Declaration], by: int) -> list[nodes.Declaration]:
    if not by:
        return declarations
    bodies: dict[Span, nodes.Body] = {}  # Boxes that repeat a text go on sharing its tree.
    result: list[nodes.Declaration] = []
    for node in declarations:
        if isinstance(node, nodes.Box):
            if node.body.span not in bodies:
                bodies[node.body.span] = nodes.shifted(node.body, by)
            node = nodes.Box(nodes.shifted(node.name, by), bodies[node.body.span], node.shift)
            result.append(node)
        else:
            result.append(nodes.shifted(node, by))
    return result
