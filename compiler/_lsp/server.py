"""The protocol: what the editor says and asks, and what it is told."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from .._source.diagnostic import HumecError
from .._source.source import Source
from .._tools.workspace import Workspace
from .._version import __version__
from . import colours, completion, formatting, hover, navigation, outline, rename
from .checking import Program
from .files import Buffer, Files, Json, path_of, stand_in_path
from .published import Published
from .reports import Reports
from .searching import Answer, Settings
from .verdicts import CANCEL, SHOW, VERIFY, Verdicts, summary
from .worker import Worker

T = TypeVar("T")

_POLL_SECONDS = 0.5
"""Not every editor watches files, and none watches those outside its workspace."""
_CONVERTER = get_converter()
_HANDLERS: dict[str, tuple[str, object]] = {}


def _on(method: str, options: object = None) -> Callable[[T], T]:
    def register(handler: Any) -> Any:
        _HANDLERS[method] = handler.__name__, options
        return handler

    return register


def serve(files: Files, settings: Settings, output: BinaryIO) -> int:
    """On standard input and `output`, until the editor has finished."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)  # Unwinding would wait for input. Workers clean up.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_news)
    server = _Server(files, settings)
    with server.cleanup:
        server.client.start_io(stdout=output)
    return 0 if server.is_shut_down else 1


def _is_news(record: logging.LogRecord) -> bool:
    """A refusal has been explained to the user, and needs no traceback in the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


class _Server:
    def __init__(self, files: Files, settings: Settings) -> None:
        # pygls applies ranges to lines as Python splits them, which a form feed would upset.
        self.client = LanguageServer(
            "humec", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self.cleanup = ExitStack()
        self.is_shut_down = False
        self._files = files
        self._epochs = count(1)
        self._queries = Worker()
        self._reports = Reports(lambda: self._files, self._show)
        self._verdicts = Verdicts(settings, self._verdicts_changed)
        self._published = Published()
        self._lenses: dict[str, list[Json]] = {}
        """What the editor was last given."""
        self._showing_verdicts: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        for method, (name, options) in _HANDLERS.items():
            handler = partial(getattr(_Server, name), self)  # pygls sets attributes on it.
            is_command = method in (VERIFY, CANCEL, SHOW)
            (self.client.command(method) if is_command else self.client.feature(method, options))(
                handler
            )

    def _can(self, capability: str) -> Any:
        found: Any = self.client.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    @property
    def _has_live_lenses(self) -> bool:
        """Only a lens that we can take back may show a verdict."""
        return bool(self._can("workspace.code_lens.refresh_support"))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    # Buffers and files

    @_on(lsp.INITIALIZED)
    def _initialized(self, _params: object) -> None:
        encoding: Any = self.client.workspace.position_encoding
        self._files = self._files._replace(encoding=getattr(encoding, "value", encoding))
        self._folders_changed(None)
        self._start(self._reports.prepare())
        self._start(self._poll())

    @_on(lsp.SHUTDOWN)
    def _shutdown(self, _params: object) -> None:
        self.is_shut_down = True

    @_on(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def _folders_changed(self, _params: object) -> None:
        workspace = self.client.workspace
        uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri or ""]
        self._files = self._files._replace(folders=tuple(filter(None, map(path_of, uris))))
        self._saved(None)

    @_on(lsp.TEXT_DOCUMENT_DID_OPEN)
    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        document, folder = params.text_document, next(iter(self._files.folders), os.getcwd())
        path = path_of(document.uri) or stand_in_path(document.uri, document.language_id, folder)
        self._files = self._files._replace(epoch=next(self._epochs))
        self._replace(document.uri, _buffer(document.uri, path, document.text, document.version))

    @_on(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def _edited(self, params: lsp.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        for change in params.content_changes[-1:]:
            self._replace(uri, _buffer(uri, self._path(uri), change.text, version))

    @_on(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._lenses.pop(uri, None)
        self._showing_verdicts.discard(uri)
        self._published.forget_version(uri)
        self._verdicts.forget(self._path(uri))
        self._replace(uri, None)

    @_on(lsp.TEXT_DOCUMENT_DID_SAVE)
    @_on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def _saved(self, _params: object) -> None:
        self._files = self._files._replace(epoch=next(self._epochs))
        self._look_at_disk()

    def _replace(self, uri: str, buffer: Buffer | None) -> None:
        others = [each for each in self._files.buffers if each.uri != uri]
        self._files = self._files._replace(buffers=(*others, *filter(None, [buffer])))
        self._reports.update()
        if self._verdicts.forget_stale(self._files) or buffer is None:
            self._show()

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            self._look_at_disk()

    def _look_at_disk(self) -> None:
        self._reports.update(interrupt=False)
        if self._verdicts.forget_stale(self._files):
            self._show()

    def _path(self, uri: str) -> str:
        if path := next((e.path for e in self._files.buffers if e.uri == uri), path_of(uri)):
            return path
        raise JsonRpcException(f"{uri} is not open", lsp.LSPErrorCodes.RequestFailed)

    # What the editor shows

    def _show(self, checked: Buffer | None = None) -> None:
        """Publish whatever differs from what the editor has. `checked` has a new report."""
        self._verdicts.forget_stale(self._files)
        verdicts = self._verdicts.problems(with_proofs=not self._has_live_lenses)
        problems = [*self._reports.problems(), *verdicts]
        for params in self._published.changes(self._files, problems, checked):
            structured = _CONVERTER.structure(params, lsp.PublishDiagnosticsParams)
            self.client.text_document_publish_diagnostics(structured)
        given = {each.uri: self._lenses.get(each.uri, []) for each in self._files.buffers}
        if self._has_live_lenses and any(self._lenses_of(u) != e for u, e in given.items()):
            self.client.workspace_code_lens_refresh(None)

    def _verdicts_changed(self, answers: Sequence[Answer]) -> None:
        self._show()
        if answers and not self._has_live_lenses:
            subject = answers[0].name if len(answers) == 1 else f"{len(answers):,} checks"
            self._say(f"{subject}: {summary(answers, len(answers))}")

    def _say(self, message: str) -> None:
        self.client.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, message))

    def _lenses_of(self, uri: str, *, with_verdicts: bool = True) -> list[Json]:
        if (report := self._reports.finished.get(uri)) is None:
            return []
        return [*self._verdicts.lenses(uri, self._path(uri), report, with_verdicts=with_verdicts)]

    @_on(lsp.TEXT_DOCUMENT_CODE_LENS)
    async def _code_lens(self, params: lsp.CodeLensParams) -> list[Json]:
        uri = params.text_document.uri
        # The editor keeps its lenses until we answer, so those with a verdict cannot wait.
        if uri not in self._showing_verdicts:
            await self._reports.current(uri)
        if self._verdicts.forget_stale(self._files):
            self._show()
        plain = self._lenses_of(uri, with_verdicts=False)
        lenses = self._lenses[uri] = self._lenses_of(uri) if self._has_live_lenses else plain
        (self._showing_verdicts.discard if lenses == plain else self._showing_verdicts.add)(uri)
        return lenses

    @_on(lsp.TEXT_DOCUMENT_CODE_ACTION)
    async def _code_action(self, params: lsp.CodeActionParams) -> list[Json]:
        """The quick fixes, and for an editor that has no lenses, their commands."""
        uri, lines = params.text_document.uri, (params.range.start.line, params.range.end.line)

        def is_here(at: Json) -> bool:
            return bool(at["start"]["line"] <= lines[1] and lines[0] <= at["end"]["line"])

        await self._reports.current(uri)
        fresh = [e for e in self._reports.shown.values() if self._files.still_has(e.reads)]
        fixes = {
            repr(edit): {
                "title": title,
                "kind": "quickfix",
                "diagnostics": [problem.diagnostic],
                "edit": self._workspace_edit({uri: [edit]}),
            }
            for report in fresh
            for problem in report.problems
            if is_here(problem.diagnostic["range"]) and self._files.own_uri(problem.uri) == uri
            for title, edit in problem.fixes
        }
        only = params.context.only
        actions = [*fixes.values()] if not only or "quickfix" in only else []
        for lens in () if only else self._lenses_of(uri, with_verdicts=False):
            if is_here(lens["range"]) and (command := lens["command"])["command"]:
                actions += self._verdicts.actions(command)
        return actions

    def _workspace_edit(self, edits: dict[str, list[Json]]) -> Json:
        if not self._can("workspace.workspace_edit.document_changes"):
            return {"changes": edits}
        versions = {each.uri: each.version for each in self._files.buffers}
        return {
            "documentChanges": [
                {"textDocument": {"uri": uri, "version": versions.get(uri)}, "edits": each}
                for uri, each in edits.items()
            ]
        }

    # Commands. Only `_verify` starts a tool.

    def _target(self, arguments: Sequence[Any]) -> tuple[str, list[str] | None]:
        """A command's main file, by path or URI, and the names of its checks, or None for all."""
        match [*arguments, None][:2]:
            case [str(file), None | [_, *_] as names] if all(type(e) is str for e in names or ()):
                return file if os.path.isabs(file) else self._path(file), names and [*names]
        message = "the arguments are a file, and perhaps a list of checks"
        raise JsonRpcException(message, lsp.ErrorCodes.InvalidParams)

    @_on(VERIFY)
    def _verify(self, *arguments: Any) -> None:
        self._start(self._begin_search(*self._target(arguments)))

    async def _begin_search(self, path: str, names: list[str] | None) -> None:
        """A lens may be older than the text, so the checks are looked up again."""
        program = self._program(path)
        for buffer in reversed(self._files.buffers):
            if program is None:
                await self._reports.current(buffer.uri)
                program = self._program(path)
        if program is None:
            self._say(f"{os.path.basename(path)} cannot be verified: it has errors, or is not open")
        elif missing := sorted(set(names or ()) - {each.name for each in program.checks}):
            self._say(f"there is no check called `{missing[0]}` now")
        else:
            self._verdicts.start(self._files, program, names)

    def _program(self, path: str) -> Program | None:
        found = (each for report in self._reports.finished.values() for each in report.programs)
        return next((e for e in found if e.path == path and self._files.still_has(e.reads)), None)

    @_on(CANCEL)
    def _cancel(self, *arguments: Any) -> None:
        self._verdicts.cancel(*self._target(arguments))

    @_on(SHOW)
    def _show_result(self, *arguments: Any) -> None:
        self._look_at_disk()
        path, names = self._target(arguments)
        text = self._verdicts.text(path, names)
        if not (text and self._can("window.show_document.support")):
            self._say(text or "there is no result for this text")
            return
        file = self._folder / f"{Path(path).stem[:100]}-{next(self._epochs)}.txt"
        file.write_text(text + "\n", encoding="utf-8", errors="replace")
        self.client.window_show_document(lsp.ShowDocumentParams(file.as_uri(), take_focus=True))

    @cached_property
    def _folder(self) -> Path:
        return self.cleanup.enter_context(Workspace()).folder

    # Questions

    async def _ask(self, function: Callable[..., T], params: Any, *more: object) -> T:
        path = self._path(params.text_document.uri)
        at = (
            [(params.position.line, params.position.character)]
            if hasattr(params, "position")
            else []
        )
        try:
            return await self._queries.call(function, self._files, path, *at, *more)
        except HumecError as error:
            raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

    @_on(lsp.TEXT_DOCUMENT_HOVER)
    async def _hover(self, params: lsp.HoverParams) -> Json | None:
        formats = self._can("text_document.hover.content_format") or [lsp.MarkupKind.Markdown]
        return await self._ask(hover.hover, params, lsp.MarkupKind.Markdown in formats)

    @_on(lsp.TEXT_DOCUMENT_DEFINITION)
    async def _definition(self, params: lsp.DefinitionParams) -> list[Json]:
        return await self._ask(navigation.definition, params)

    @_on(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def _highlight(self, params: lsp.DocumentHighlightParams) -> list[Json]:
        return await self._ask(navigation.highlights, params)

    @_on(lsp.TEXT_DOCUMENT_REFERENCES)
    async def _references(self, params: lsp.ReferenceParams) -> list[Json]:
        self._saved(None)
        return await self._ask(navigation.references, params, params.context.include_declaration)

    @_on(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    async def _prepare_rename(self, params: lsp.PrepareRenameParams) -> Json:
        return await self._ask(rename.prepare, params)

    @_on(lsp.TEXT_DOCUMENT_RENAME)
    async def _rename(self, params: lsp.RenameParams) -> Json:
        self._saved(None)  # List the workspace afresh.
        buffers = self._files.buffers
        edits = await self._ask(rename.rename, params, params.new_name)
        self._require_unchanged(buffers)
        return self._workspace_edit(edits)

    @_on(lsp.TEXT_DOCUMENT_FORMATTING)
    async def _format(self, params: lsp.DocumentFormattingParams) -> list[Json]:
        buffers = [each for each in self._files.buffers if each.uri == params.text_document.uri]
        edits = await self._ask(formatting.formatting, params)
        self._require_unchanged(buffers)
        return edits

    def _require_unchanged(self, buffers: Sequence[Buffer]) -> None:
        if not set(buffers) <= set(self._files.buffers):
            raise JsonRpcException("the text has changed", lsp.LSPErrorCodes.ContentModified)

    @_on(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
    async def _complete(self, params: lsp.CompletionParams) -> list[Json]:
        return await self._ask(completion.complete, params)

    @_on(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def _outline(self, params: lsp.DocumentSymbolParams) -> list[Json]:
        is_nested = self._can("text_document.document_symbol.hierarchical_document_symbol_support")
        return await self._ask(outline.outline, params, bool(is_nested))

    @_on(
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
        lsp.SemanticTokensLegend(colours.TYPES, colours.MODIFIERS),
    )
    async def _semantic_tokens(self, params: lsp.SemanticTokensParams) -> Json | None:
        return await self._ask(colours.semantic_tokens, params)


def _buffer(uri: str, path: str, text: str, version: int) -> Buffer:
    return Buffer(uri, path, Source(path, text).text, version, "\r\n" if "\r\n" in text else "\n")
